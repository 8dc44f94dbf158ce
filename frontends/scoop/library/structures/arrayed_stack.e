note
	description: "Stacks with a capacity, which they can outgrow."

class
	ARRAYED_STACK [G]

inherit
	STACK [G]
		undefine
			full
		redefine
			insert_at
		end

	RESIZABLE [G]

create
	make

feature -- Initialization

	make (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			wipe_out
			capacity := n
		end

feature {NONE} -- Implementation

	insert_at (v: G; position: INTEGER)
		do
			grow_if_full (1)
			Precursor (v, position)
		end

end
