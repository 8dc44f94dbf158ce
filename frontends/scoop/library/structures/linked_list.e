note
	description: "Lists of cells. Their cursor stays off the end when they grow."

class
	LINKED_LIST [G]

inherit
	LIST [G]
		redefine
			new_cursor, put_left, merge_left, merge_right, copy, set_index, do_all, do_if, for_all, there_exists
		end

create
	make, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

feature -- Initialization

	make
		do
			wipe_out
		end

	make_from_iterable (other: ITERABLE [G])
		do
			make
			across other is x loop
				extend (x)
			end
		end

feature -- Access

	i_th alias "[]" (i: INTEGER): G assign put_i_th
		do
			Result := cell_at (i).item
		end

	count: INTEGER

	cursor: CURSOR
		do
			create Result.make (after.to_integer, current_cell)
		end

	new_cursor: CELL_ITERATION_CURSOR [G]
		do
			create Result.make (Current)
		end

feature -- Element change

	put_i_th (v: G; i: INTEGER)
		do
			cell_at (i).put (v)
		end

	put_left (v: G)
			-- As in EiffelBase, the new item takes the cell of the current one, which a traversal can see.
		do
			if after or is_two_way then
				Precursor (v)
			else
				insert_at (i_th (index), index + 1)
				put_i_th (v, index)
				set_index (index + 1)
			end
		end

	wipe_out
		do
			first_cell := Void
			last_cell := Void
			current_cell := Void
			count := 0
			index := 0
		end

	merge_left (other: like Current)
		do
			if after and not is_two_way and not is_empty and not other.is_empty then
				refuse_merge
			end
			Precursor (other)
		end

	merge_right (other: like Current)
		do
			if before and not is_empty and not other.is_empty then
				refuse_merge
			end
			Precursor (other)
		end

	copy (other: like Current)
		do
			if other /= Current then
				standard_copy (other)
				if not is_empty then
					wipe_out
					across other is x loop
						put_copied (x)
					end
					finish
				end
			end
		end

feature -- Iteration

	do_all (action: PROCEDURE [G])
		local
			saved: CURSOR
		do
			saved := cursor
			from
				start
			until
				after
			loop
				action (item)
				forth
			end
			go_to (saved)
		end

	do_if (action: PROCEDURE [G]; test: FUNCTION [G, BOOLEAN])
		local
			saved: CURSOR
		do
			saved := cursor
			from
				start
			until
				after
			loop
				if test (item) then
					action (item)
				end
				forth
			end
			go_to (saved)
		end

	for_all (test: FUNCTION [G, BOOLEAN]): BOOLEAN
		do
			Result := not finds (test, False)
		end

	there_exists (test: FUNCTION [G, BOOLEAN]): BOOLEAN
		do
			Result := finds (test, True)
		end

feature {NONE} -- Implementation

	first_cell, last_cell: detachable LINKABLE [G]

	current_cell: detachable LINKABLE [G]
			-- The one at `index`, if it is known.

	is_two_way: BOOLEAN
		do
		end

	cell_at (i: INTEGER): detachable LINKABLE [G]
		local
			position: INTEGER
		do
			if i = count then
				Result := last_cell
			elseif valid_index (i) then
				position := 1
				Result := first_cell
				if current_cell /= Void and index <= i then
					position := index
					Result := current_cell
				end
				from
				until
					position = i
				loop
					Result := Result.right
					position := position + 1
				end
			end
		end

	set_index (i: INTEGER)
		do
			current_cell := cell_at (i)
			index := i
		end

	index_at (p: CURSOR): INTEGER
		local
			cell: like first_cell
		do
			if p.cell = Void then
				Result := p.index * (count + 1)
			else
				from
					cell := first_cell
					Result := 1
				until
					cell = Void or cell = p.cell
				loop
					cell := cell.right
					Result := Result + 1
				end
				if cell = Void then
					Result := -1
				end
			end
		end

	finds (test: FUNCTION [G, BOOLEAN]; outcome: BOOLEAN): BOOLEAN
		local
			saved: CURSOR
		do
			saved := cursor
			from
				start
			until
				after or Result
			loop
				Result := test (item) = outcome
				forth
			end
			go_to (saved)
		end

	put_last (v: G)
		do
			if after then
				index := index + 1
			end
			insert_at (v, count + 1)
		end

	insert_at (v: G; position: INTEGER)
		local
			cell: LINKABLE [G]
		do
			create cell.put (v)
			link (cell, cell, 1, position)
		end

	splice (other: like Current; position: INTEGER)
		do
			if not other.is_empty then
				link (other.first_cell, other.last_cell, other.count, position)
				other.wipe_out
			end
		end

	link (head, tail: LINKABLE [G]; length, position: INTEGER)
		do
			if attached cell_at (position - 1) as left then
				tail.put_right (left.right)
				left.put_right (head)
			else
				tail.put_right (first_cell)
				first_cell := head
			end
			if position > count then
				last_cell := tail
			end
			if position <= index then
				current_cell := Void
			end
			count := count + length
		end

	remove_at (position: INTEGER)
			-- A traversal that is at the removed cell ends there.
		local
			left, removed: like first_cell
		do
			left := cell_at (position - 1)
			if left = Void then
				removed := first_cell
				first_cell := removed.right
			else
				removed := left.right
				left.put_right (removed.right)
			end
			removed.forget_right
			if position = count then
				last_cell := left
			end
			if position <= index then
				current_cell := Void
			end
			count := count - 1
		end

	put_copied (v: G)
		do
			put_last (v)
		end

	refuse_merge
		external
			"a merge at a cursor that is off a linked list, where EiffelBase breaks its own contract"
		end

end
