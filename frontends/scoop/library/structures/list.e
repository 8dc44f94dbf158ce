note
	description: "Sequences with a cursor. All kinds of list share this implementation."

deferred class
	LIST [G]

inherit
	STORED_SEQUENCE [G]
		export
			{ANY} lower, upper, valid_index
		redefine
			i_th, wipe_out
		end

feature -- Access

	i_th alias "[]" (i: INTEGER): G assign put_i_th
		do
			Result := storage.item (i - 1)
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

	index_of (v: G; occurrence: INTEGER): INTEGER
		require
			positive_occurrences: occurrence > 0
		local
			seen: INTEGER
		do
			from
			until
				seen = occurrence or Result = count
			loop
				Result := Result + 1
				seen := seen + matches (v, i_th (Result)).to_integer
			end
			if seen < occurrence then
				Result := 0
			end
		end

feature -- Status

	before: BOOLEAN
		do
			Result := index = 0
		end

	after: BOOLEAN
		do
			Result := index > count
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

	full: BOOLEAN
		do
		end

	valid_cursor_index (i: INTEGER): BOOLEAN
		do
			Result := 0 <= i and i <= count + 1
		end

feature -- Cursor movement

	start
		do
			index := 1
		end

	finish
		do
			index := count
		end

	forth
		require
			not_after: not after
		do
			index := index + 1
		end

	back
		require
			not_before: not before
		do
			index := index - 1
		end

	move (distance: INTEGER)
		do
			index := (index + distance).max (0).min (count + 1)
		end

	go_i_th (i: INTEGER)
		require
			valid_cursor_index: valid_cursor_index (i)
		do
			index := i
		end

	search (v: G)
		do
			from
				index := index.max (1)
			until
				after or else matches (v, item)
			loop
				forth
			end
		end

feature -- Element change

	extend, force (v: G)
		do
			insert_at (v, count + 1)
		end

	put_front (v: G)
		do
			insert_at (v, 1)
			index := index + (index > 0).to_integer
		end

	put_left (v: G)
		require
			not_before: not before
		do
			insert_at (v, index)
			index := index + 1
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
		do
			storage.put (v, i - 1)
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

	append (other: CONTAINER [G])
		do
			fill (other)
		end

	swap (i: INTEGER)
		require
			not_off: not off
			valid_index: valid_index (i)
		local
			other: G
		do
			other := i_th (i)
			put_i_th (item, i)
			replace (other)
		end

feature -- Removal

	remove
		require
			writable: not off
		do
			remove_at (index)
		end

	remove_left
		require
			left_exists: index > 1
		do
			index := index - 1
			remove_at (index)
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
			index := index - (index > i).to_integer
		end

	prune (v: G)
		do
			search (v)
			if not after then
				remove
			end
		end

	prune_all (v: G)
		do
			from
				start
			until
				after
			loop
				prune (v)
			end
		end

	wipe_out
		do
			Precursor
			index := 0
		end

end
