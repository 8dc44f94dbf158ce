note
	description: "Stacks made with a capacity, which is only a hint."

class
	ARRAYED_STACK [G]

inherit
	STACK [G]

create
	make

feature -- Initialization

	make (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			wipe_out
		end

end
