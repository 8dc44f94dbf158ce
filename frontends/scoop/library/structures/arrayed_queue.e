note
	description: "Queues made with a capacity, which is only a hint."

class
	ARRAYED_QUEUE [G]

inherit
	QUEUE [G]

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
