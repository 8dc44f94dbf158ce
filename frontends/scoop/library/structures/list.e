note
	description: "Sequences with a cursor."

deferred class
	LIST [G]

inherit
	COLLECTION [G]
		redefine
			fill, is_equal, linear_representation
		end

	READABLE_INDEXABLE [G]
		rename
			item as i_th alias "[]", upper as count
		end

feature -- Access

	i_th alias "[]" (i: INTEGER): G assign put_i_th
		deferred
		end

	at alias "@" (i: INTEGER): G assign put_i_th
		do
			Result := i_th (i)
		end

	item, item_for_iteration: G
		require
			not_off: not off
		do
			Result := i_th (index)
		end

	first: G
		require
			not_empty: not is_empty
		do
			Result := i_th (1)
		end

	last: G
		require
			not_empty: not is_empty
		do
			Result := i_th (count)
		end

	index: INTEGER

	lower: INTEGER = 1

	index_of (v: G; occurrence: INTEGER): INTEGER
		require
			positive_occurrences: occurrence > 0
		local
			seen: INTEGER
		do
			across Current is x loop
				if seen < occurrence and then matches (x, v) then
					seen := seen + 1
					Result := @ x.target_index
				end
			end
			if seen < occurrence then
				Result := 0
			end
		end

	cursor: CURSOR
		deferred
		end

	linear_representation: LIST [G]
		do
			Result := Current
		end

feature -- Status

	before: BOOLEAN
		do
			Result := index = 0
		end

	after: BOOLEAN
		do
			Result := index = count + 1
		end

	off, exhausted: BOOLEAN
		do
			Result := before or after
		end

	readable, writable: BOOLEAN
		do
			Result := not off
		end

	isfirst: BOOLEAN
		do
			Result := index = 1 and count > 0
		end

	islast: BOOLEAN
		do
			Result := index = count and count > 0
		end

	valid_index (i: INTEGER): BOOLEAN
		do
			Result := 1 <= i and i <= count
		end

	valid_cursor_index (i: INTEGER): BOOLEAN
		do
			Result := 0 <= i and i <= count + 1
		end

	valid_cursor (p: CURSOR): BOOLEAN
		do
			Result := valid_cursor_index (index_at (p))
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := other = Current or else has_same_row (other)
		end

feature -- Cursor movement

	start
		do
			set_index (1)
		end

	finish
		do
			set_index (count)
		end

	forth
		require
			not_after: not after
		do
			set_index (index + 1)
		end

	back
		require
			not_before: not before
		do
			set_index (index - 1)
		end

	move (distance: INTEGER)
		do
			set_index ((index + distance).max (0).min (count + 1))
		end

	go_i_th (i: INTEGER)
		require
			valid_cursor_index: valid_cursor_index (i)
		do
			set_index (i)
		end

	go_to (p: CURSOR)
		require
			cursor_position_valid: valid_cursor (p)
		do
			set_index (index_at (p))
		end

	search (v: G)
		do
			from
				if before and not is_empty then
					forth
				end
			until
				exhausted or else matches (v, i_th (index))
			loop
				forth
			end
		end

feature -- Element change

	extend (v: G)
		do
			put_last (v)
		end

	force (v: G)
		do
			extend (v)
		end

	put_front (v: G)
		do
			insert_at (v, 1)
			set_index (index + (index > 0).to_integer)
		end

	put_left (v: G)
		require
			not_before: not before
		do
			insert_at (v, index)
			set_index (index + 1)
		end

	put_right (v: G)
		require
			not_after: not after
		do
			insert_at (v, index + 1)
		end

	put_i_th (v: G; i: INTEGER)
		require
			valid_key: valid_index (i)
		deferred
		end

	replace (v: G)
		require
			writable: not off
		do
			put_i_th (v, index)
		end

	put (v: G)
		do
			replace (v)
		end

	fill (other: CONTAINER [G])
		local
			saved: CURSOR
		do
			saved := cursor
			Precursor (other)
			go_to (saved)
		end

	append (other: CONTAINER [G])
		do
			fill (if other = Current then twin else other end)
		end

	merge_left (other: like Current)
		require
			not_before: not before
			not_current: other /= Current
		local
			added: INTEGER
		do
			added := other.count
			splice (other, index)
			set_index (index + added)
		end

	merge_right (other: like Current)
		require
			not_after: not after
			not_current: other /= Current
		do
			splice (other, index + 1)
		end

	swap (i: INTEGER)
		require
			not_off: not off
			valid_index: valid_index (i)
		local
			other: G
		do
			other := i_th (i)
			put_i_th (i_th (index), i)
			put_i_th (other, index)
		end

feature -- Removal

	remove
		require
			writable: not off
		do
			remove_at (index)
			set_index (index)
		end

	remove_left
		require
			left_exists: index > 1
		do
			remove_i_th (index - 1)
		end

	remove_right
		require
			right_exists: index < count
		do
			remove_at (index + 1)
		end

	remove_i_th (i: INTEGER)
		require
			valid_index: valid_index (i)
		do
			remove_at (i)
			set_index (index - (index > i).to_integer)
		end

	prune (v: G)
		do
			search (v)
			if not exhausted then
				remove_i_th (index)
			end
		end

	prune_all (v: G)
		do
			from
				start
				search (v)
			until
				exhausted
			loop
				remove_i_th (index)
				search (v)
			end
		end

feature {NONE} -- Implementation

	set_index (i: INTEGER)
			-- It must follow any change at or before `index`.
		do
			index := i
		end

	index_at (p: CURSOR): INTEGER
		deferred
		end

	put_last (v: G)
		deferred
		end

	insert_at (v: G; position: INTEGER)
		deferred
		end

	splice (other: like Current; position: INTEGER)
			-- Move the items of `other` here.
		deferred
		end

	remove_at (position: INTEGER)
		deferred
		end

end
