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

	make (a_target: like target)
		do
			target := a_target
			stride := 1
			start
		end

feature -- Access

	item: G
		do
			Result := target [target_index]
		end

	target_index, first_index, last_index: INTEGER

	cursor_index: INTEGER
		require
			is_valid: is_valid
		do
			Result := (target_index - first_index).abs // step + 1
		end

	step: INTEGER
		do
			Result := stride.abs
		end

	new_cursor: INDEXABLE_ITERATION_CURSOR [G]
		do
			Result := twin
			Result.start
		end

	reversed alias "-": INDEXABLE_ITERATION_CURSOR [G]
		do
			Result := with_stride (-stride)
		end

	with_step (n: INTEGER): INDEXABLE_ITERATION_CURSOR [G]
		require
			n_positive: n > 0
		do
			Result := with_stride (n * stride.sign)
		end

	incremented alias "+" (n: INTEGER): INDEXABLE_ITERATION_CURSOR [G]
		do
			Result := with_step (step + n)
		end

	decremented alias "-" (n: INTEGER): INDEXABLE_ITERATION_CURSOR [G]
		do
			Result := with_step (step - n)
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
		do
			Result := stride < 0
		end

	is_valid: BOOLEAN
		do
			Result := True
		end

feature -- Cursor movement

	start
		do
			first_index := (if is_reversed then target.upper else target.lower end)
			last_index := target.lower + target.upper - first_index
			target_index := first_index
		end

	forth
		do
			target_index := target_index + stride
		end

feature {NONE} -- Implementation

	target: READABLE_INDEXABLE [G]

	stride: INTEGER
			-- `step`, and negative if the traversal is reversed.

	set_stride (n: INTEGER)
		do
			stride := n
		end

	with_stride (n: INTEGER): INDEXABLE_ITERATION_CURSOR [G]
		do
			Result := twin
			Result.set_stride (n)
		end

end
