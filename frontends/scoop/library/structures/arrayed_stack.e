note
	description: "Stacks with a capacity, which they can outgrow."

class
	ARRAYED_STACK [G]

inherit
	STACK [G]
		undefine
			full
		redefine
			insert_at, linear_representation, new_cursor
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

feature -- Iteration

	new_cursor: INDEXABLE_ITERATION_CURSOR [G]
			-- From the bottom up, as in EiffelBase.
		do
			create Result.make (Current, True)
		end

	linear_representation: ARRAYED_LIST [G]
			-- From the top down.
		do
			create Result.make_from_iterable (new_cursor.reversed)
		end

feature {NONE} -- Implementation

	insert_at (v: G; position: INTEGER)
		do
			grow_if_full (1)
			Precursor (v, position)
		end

end
