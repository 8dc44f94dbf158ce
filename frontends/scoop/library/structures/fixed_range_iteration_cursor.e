note
	description: "Traversals of the indexes that a structure has at their start, whatever becomes of it."

class
	FIXED_RANGE_ITERATION_CURSOR [G]

inherit
	INDEXABLE_ITERATION_CURSOR [G]
		redefine
			first_index, last_index, after, start
		end

create
	make

feature -- Access

	first_index, last_index: INTEGER

feature -- Status

	after: BOOLEAN
		do
			Result := if is_reversed then target_index < last_index else target_index > last_index end
		end

feature -- Cursor movement

	start
		do
			first_index := if is_reversed then target.upper else target.lower end
			last_index := target.lower + target.upper - first_index
			Precursor
		end

end
