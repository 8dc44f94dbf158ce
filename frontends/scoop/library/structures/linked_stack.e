note
	description: "Stacks without a bound."

class
	LINKED_STACK [G]

inherit
	STACK [G]

create
	make

feature -- Initialization

	make
		do
			wipe_out
		end

end
