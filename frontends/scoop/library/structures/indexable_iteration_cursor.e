note
	description: "Positions in a traversal by index."

class
	INDEXABLE_ITERATION_CURSOR [G]

inherit
	ITERATION_CURSOR [G]

	ITERABLE [G]

create
	make

feature {NONE} -- Initialization

	make (a_target: READABLE_INDEXABLE [G]; backwards: BOOLEAN)
		do
			target := a_target
			is_reversed := backwards
			start
		end

feature -- Access

	item: G
		do
			Result := target [target_index]
		end

	target_index: INTEGER

	cursor_index: INTEGER
		do
			Result := (target_index - first_index).abs + 1
		end

	first_index: INTEGER
		do
			if is_reversed then
				Result := target.upper
			else
				Result := target.lower
			end
		end

	last_index: INTEGER
		do
			Result := target.lower + target.upper - first_index
		end

	new_cursor: like Current
		do
			create Result.make (target, is_reversed)
		end

	reversed alias "-": like Current
		do
			create Result.make (target, not is_reversed)
		end

feature -- Status

	after: BOOLEAN
		do
			Result := not target.valid_index (target_index)
		end

	is_first: BOOLEAN
		do
			Result := target_index = first_index
		end

	is_last: BOOLEAN
		do
			Result := target_index = last_index
		end

	is_reversed: BOOLEAN

feature -- Cursor movement

	start
		do
			target_index := first_index
		end

	forth
		do
			target_index := target_index + 1 - 2 * is_reversed.to_integer
		end

feature {NONE} -- Implementation

	target: READABLE_INDEXABLE [G]

end
