note
	description: "Traversals of the indexes that a structure has at their start, whatever becomes of it."

class
	FIXED_RANGE_ITERATION_CURSOR [G]

inherit
	INDEXABLE_ITERATION_CURSOR [G]
		redefine
			after, is_valid, new_cursor, start, with_stride
		end

create
	make

feature -- Access

	new_cursor: like Current
		do
			create Result.make (target)
		end

feature -- Status

	after: BOOLEAN
		do
			Result := target_index > last_index
		end

	is_valid: BOOLEAN
		do
			Result := target.upper = last_index
		end

feature -- Cursor movement

	start
		do
			if has_range then
				target_index := first_index
			else
				Precursor
				has_range := True
			end
		end

feature {NONE} -- Implementation

	has_range: BOOLEAN

	with_stride (n: INTEGER): INDEXABLE_ITERATION_CURSOR [G]
		do
			create Result.make (target)
			Result.set_stride (n)
			Result.start
		end

end
