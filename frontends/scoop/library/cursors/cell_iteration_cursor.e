note
	description: "Traversals of a linked list. They follow its cells, wherever those move."

class
	CELL_ITERATION_CURSOR [G]

inherit
	INDEXABLE_ITERATION_CURSOR [G]
		redefine
			item, after, start, forth, target
		end

create
	make

feature -- Access

	item: G
		do
			Result := (if goes_by_index then Precursor else cell.item end)
		end

feature -- Status

	after: BOOLEAN
		do
			Result := (if goes_by_index then Precursor else cell = Void end)
		end

feature -- Cursor movement

	start
		do
			Precursor
			cell := target.cell_at (target_index)
		end

	forth
		local
			i: INTEGER
		do
			if is_reversed and not goes_by_index and then cell /= target.cell_at (target_index) then
				refuse_change
			end
			Precursor
			if is_reversed then
				cell := target.cell_at (target_index)
			end
			from
			until
				i >= stride or cell = Void
			loop
				cell := cell.right
				i := i + 1
			end
		end

feature {NONE} -- Implementation

	target: LINKED_LIST [G]

	cell: detachable LINKABLE [G]

	goes_by_index: BOOLEAN
		do
			Result := is_reversed and then not target.is_two_way
		end

	refuse_change
		external
			"a backward traversal of a two-way list whose earlier cells change"
		end

end
