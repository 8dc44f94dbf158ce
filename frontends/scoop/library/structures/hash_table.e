note
	description: "Items by key. The order of a traversal, and what a changed key still finds, depend on where keys land, so this probes the same slots as EiffelBase."

class
	HASH_TABLE [G, K -> detachable HASHABLE]

inherit
	CONTAINER [G]
		rename
			has as has_item
		redefine
			has_item, copy, is_equal, linear_representation
		end

	TABLE_ITERABLE [G, K]

create
	make, make_equal

feature -- Initialization

	make (n: INTEGER)
		require
			n_non_negative: n >= 0
		do
			allocate (n)
			first_hole := {INTEGER}.max_value
			set_outcome (0, no_item)
		end

	make_equal (n: INTEGER)
		do
			make (n)
			compare_objects
		end

feature -- Access

	item alias "[]", at alias "@" (key: K): detachable G assign force
		do
			Result := item_at (position_of (key))
		end

	definite_item (key: K): G
		require
			has_key: has (key)
		do
			Result := item (key)
		end

	has (key: K): BOOLEAN
		do
			Result := position_of (key) >= 0
		end

	count: INTEGER

	capacity: INTEGER
		do
			Result := slots.count - 1
		end

	current_keys: ARRAY [K]
		local
			keys: SPECIAL [K]
		do
			create keys.make_empty (count)
			across Current is x loop
				keys.extend (@ x.key)
			end
			if not is_empty then
				keys.extend_filled (keys [0])
			end
			create Result.make_from_special (keys)
		end

	linear_representation: ARRAYED_LIST [G]
		do
			create Result.make_from_iterable (Current)
		end

	new_cursor: HASH_TABLE_ITERATION_CURSOR [G, K]
		do
			create Result.make (Current)
		end

	hash_code_of (key: K): INTEGER
		do
			Result := key.hash_code
		end

	has_item (v: G): BOOLEAN
			-- As in EiffelBase, the item of the default key is compared by reference.
		do
			Result := ∃ x: Current ¦ (if @ x.position = slots [capacity] - 1 then v = x else matches (v, x) end)
		end

feature -- Comparison

	same_keys (a, b: K): BOOLEAN
		do
			Result := a ~ b
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := count = other.count and object_comparison = other.object_comparison
			Result := Result and (slots [capacity] > 0) = (other.slots [other.capacity] > 0)
			Result := Result and ∀ x: Current ¦ other.has_key (@ x.key) and then matches (x, other.found_item)
		end

	disjoint (other: HASH_TABLE [G, K]): BOOLEAN
		do
			Result := is_empty or else ∀ x: other ¦ not has (@ x.key)
		end

feature -- The outcome of the last search or change

	search (key: K)
		local
			position: INTEGER
		do
			position := position_of (key)
			set_outcome (if position >= 0 then was_found else was_not_found end, item_at (position))
		end

	has_key (key: K): BOOLEAN
		do
			search (key)
			Result := found
		end

	found_item: detachable G

	found: BOOLEAN
		do
			Result := outcome = was_found
		end

	not_found: BOOLEAN
		do
			Result := outcome = was_not_found
		end

	conflict: BOOLEAN
		do
			Result := outcome = was_in_conflict
		end

	inserted: BOOLEAN
		do
			Result := outcome = was_inserted
		end

	replaced: BOOLEAN
		do
			Result := outcome = was_replaced
		end

	removed: BOOLEAN
		do
			Result := outcome = was_removed
		end

feature -- Traversal

	start
		do
			place := position_after (-1)
		end

	forth
		require
			not_off: not off
		do
			place := position_after (place)
		end

	after, off: BOOLEAN
		do
			Result := place >= stored_keys.count
		end

	key_for_iteration: K
		require
			not_off: not off
		do
			Result := stored_keys [place]
		end

	item_for_iteration: G
		require
			not_off: not off
		do
			Result := stored_items [place]
		end

	cursor: CURSOR
		do
			create Result.make (place, Void)
		end

	valid_cursor (p: CURSOR): BOOLEAN
		do
			Result := p.index >= stored_keys.count or else not is_hole [p.index]
		end

	go_to (p: CURSOR)
		require
			valid_cursor: valid_cursor (p)
		do
			place := p.index
		end

feature -- Element change

	replace (v: G; key: K)
		local
			position: INTEGER
		do
			position := position_of (key)
			set_outcome (if position >= 0 then was_replaced else was_not_found end, item_at (position))
			if position >= 0 then
				stored_items [position] := v
			end
		end

	replace_key (new_key, old_key: K)
		local
			v: G
		do
			if has (new_key) then
				set_outcome (was_in_conflict, item (new_key))
			elseif has (old_key) then
				v := item (old_key)
				remove (old_key)
				put (v, new_key)
				outcome := was_replaced
			else
				outcome := was_not_found
			end
		end

	merge (other: HASH_TABLE [G, K])
		do
			if other /= Current then
				across other is x loop
					force (x, @ x.key)
				end
			end
		end

	accommodate (n: INTEGER)
			-- The entry of the default key moves to the end.
		require
			not_negative: n >= 0
		local
			before: like Current
			last: INTEGER
		do
			before := standard_twin
			last := slots [capacity] - 1
			allocate (n.max (stored_keys.count))
			across 0 |..| (before.stored_keys.count - 1) is i loop
				if i /= last and not before.is_hole [i] and then not has (before.stored_keys [i]) then
					add (before.stored_items [i], before.stored_keys [i])
				end
			end
			if last >= 0 then
				add (before.stored_items [last], before.stored_keys [last])
			end
			count := before.count
		end

	copy (other: like Current)
		do
			if other /= Current then
				standard_copy (other)
				stored_keys := stored_keys.twin
				stored_items := stored_items.twin
				is_hole := is_hole.twin
				slots := slots.twin
			end
		end

	put (v: G; key: K)
			-- Keep the item that `key` has already, if any.
		local
			position: INTEGER
		do
			position := position_of (key)
			if position < 0 then
				outcome := was_found
				add_new (v, key)
				set_outcome (was_inserted, v)
			else
				set_outcome (was_in_conflict, item_at (position))
			end
		end

	extend (v: G; key: K)
		require
			not_present: not has (key)
		do
			add_new (v, key)
			outcome := was_inserted
		end

	force (v: G; key: K)
		local
			position: INTEGER
		do
			position := position_of (key)
			if position < 0 then
				set_outcome (if finds_by_growing (key) then was_found else was_not_found end, no_item)
				add (v, key)
			else
				set_outcome (was_found, item_at (position))
				stored_items [position] := v
			end
		end

feature -- Removal

	remove (key: K)
		local
			slot, position: INTEGER
			no_key: K
		do
			slot := slot_of (key)
			position := slots [slot] - 1
			outcome := was_not_found
			if position >= 0 then
				slots [slot] := -slots [slot]
				is_hole [position] := True
				stored_keys [position] := no_key
				stored_items [position] := no_item
				place := (if place = position then position_after (place) else place end)
				count := count - 1
				first_hole := first_hole.min (position)
				if first_hole = count then
					truncate
					first_hole := {INTEGER}.max_value
				end
				set_outcome (was_removed, no_item)
			end
		end

	prune (v: G)
		do
			from
			until
				after or else matches (item_for_iteration, v)
			loop
				forth
			end
			if not after then
				remove (key_for_iteration)
			end
		end

	wipe_out, clear_all
		do
			count := 0
			truncate
			slots.replace_all (0)
			place := 0
			set_outcome (0, no_item)
		end

feature {NONE} -- Implementation

	stored_keys: SPECIAL [K]

	stored_items: SPECIAL [G]

	is_hole: SPECIAL [BOOLEAN]
			-- Has the entry at a position been removed?

	first_hole: INTEGER
			-- No hole comes before it.

	slots: SPECIAL [INTEGER]
			-- 0 if free, or 1 more than the position of an entry, and negative once that is removed.
			-- The last one is for the default key.

	place: INTEGER
			-- The position of the table's own cursor.

	outcome: INTEGER

	was_found: INTEGER = 1

	was_not_found: INTEGER = 2

	was_in_conflict: INTEGER = 3

	was_inserted: INTEGER = 4

	was_replaced: INTEGER = 5

	was_removed: INTEGER = 6

	set_outcome (an_outcome: INTEGER; v: detachable G)
		do
			outcome := an_outcome
			found_item := v
		end

	no_item: detachable G
		do
		end

	item_at (position: INTEGER): detachable G
		do
			if position >= 0 then
				Result := stored_items [position]
			end
		end

	allocate (n: INTEGER)
		local
			size: INTEGER
		do
			from
				size := n.max (2) * 3 // 2 + 1
			until
				is_prime (size)
			loop
				size := size + 1
			end
			create slots.make_filled (0, size + 1)
			create stored_keys.make_empty (n + 1)
			create stored_items.make_empty (n + 1)
			create is_hole.make_filled (False, n + 1)
			place := n + 1
			count := 0
		end

	is_prime (n: INTEGER): BOOLEAN
		local
			divisor: INTEGER
		do
			from
				divisor := 2
			until
				divisor * divisor > n or else n \\ divisor = 0
			loop
				divisor := divisor + 1
			end
			Result := divisor * divisor > n
		end

	position_of (key: K): INTEGER
			-- Negative if there is no such key.
		do
			Result := slots [slot_of (key)] - 1
		end

	slot_of (key: K): INTEGER
			-- The slot that has `key`, or else the one that it would take, by double hashing.
		local
			no_key: K
			hash, slot, entry, tries: INTEGER
		do
			Result := capacity
			if key /= no_key and key /= Void then
				from
					hash := hash_code_of (key)
					slot := hash \\ capacity
				until
					tries = capacity
				loop
					entry := slots [slot]
					tries := tries + 1
					if entry > 0 then
						if same_keys (stored_keys [entry - 1], key) then
							Result := slot
							tries := capacity
						end
					elseif Result = capacity then
						Result := slot
						tries := (if leads_to_hole (slot) then tries else capacity end)
					elseif entry = 0 then
						tries := capacity
					end
					slot := (slot + 1 + hash \\ (capacity - 1)) \\ capacity
				end
			end
		end

	leads_to_hole (slot: INTEGER): BOOLEAN
		do
			Result := slot < capacity and slots [slot] < 0 and then is_hole [-slots [slot] - 1]
		end

	truncate
		do
			stored_keys.keep_head (count)
			stored_items.keep_head (count)
			is_hole.fill_with (False, count, is_hole.upper)
		end

	position_after (position: INTEGER): INTEGER
		do
			from
				Result := position + 1
			until
				Result >= stored_keys.count or else not is_hole [Result]
			loop
				Result := Result + 1
			end
		end

	last_position: INTEGER
		do
			from
				Result := stored_keys.upper
			until
				Result < 0 or else not is_hole [Result]
			loop
				Result := Result - 1
			end
		end

	finds_by_growing (key: K): BOOLEAN
			-- Make room for an entry. Does that bring to light a key that had changed?
		do
			if stored_keys.count = stored_keys.capacity then
				accommodate (count * 3 // 2)
				Result := has (key)
			end
		end

	add_new (v: G; key: K)
		local
			is_present: BOOLEAN
		do
			is_present := finds_by_growing (key)
			check
				not_present: not is_present
			end
			add (v, key)
		end

	add (v: G; key: K)
		local
			slot, position: INTEGER
		do
			slot := slot_of (key)
			position := stored_keys.count
			if leads_to_hole (slot) then
				position := -slots [slot] - 1
				is_hole [position] := False
			end
			slots [slot] := position + 1
			stored_keys.force (key, position)
			stored_items.force (v, position)
			count := count + 1
		end

end
