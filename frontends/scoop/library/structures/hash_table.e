note
	description: "Items by key, in the order of insertion. Keys are compared with `~`, one by one."

class
	HASH_TABLE [G, K]

inherit
	CONTAINER [G]
		rename
			has as has_item
		redefine
			copy, is_equal
		end

create
	make, make_equal

feature -- Initialization

	make (n: INTEGER)
		require
			n_non_negative: n >= 0
		do
			create stored_keys.make (0)
			create stored_items.make (0)
		end

	make_equal (n: INTEGER)
		do
			make (n)
			compare_objects
		end

feature -- Access

	item alias "[]", at alias "@" (key: K): detachable G assign force
		local
			i: INTEGER
		do
			i := place_of (key)
			if i > 0 then
				Result := stored_items [i]
			end
		end

	definite_item (key: K): G
		require
			has_key: has (key)
		do
			Result := item (key)
		end

	has (key: K): BOOLEAN
		do
			Result := place_of (key) > 0
		end

	count: INTEGER
		do
			Result := stored_keys.count
		end

	current_keys: ARRAY [K]
		do
			Result := stored_keys.to_array
		end

	new_cursor: TABLE_ITERATION_CURSOR [G, K]
		do
			create Result.make_with_keys (stored_items, stored_keys)
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := count = other.count and ∀ key: stored_keys ¦ other.has (key) and matches (item (key), other [key])
		end

feature -- Search

	search (key: K)
		do
			found := has (key)
			found_item := item (key)
		end

	has_key (key: K): BOOLEAN
		do
			search (key)
			Result := found
		end

	found, conflict, inserted: BOOLEAN
			-- The outcome of the last `search` or `put`.

	not_found: BOOLEAN
		do
			Result := not found
		end

	found_item: detachable G

feature -- Traversal

	start
		do
			stored_keys.start
		end

	forth
		do
			stored_keys.forth
		end

	after, off: BOOLEAN
		do
			Result := stored_keys.off
		end

	key_for_iteration: K
		do
			Result := stored_keys.item
		end

	item_for_iteration: G
		do
			Result := stored_items [stored_keys.index]
		end

feature -- Element change

	put (v: G; key: K)
			-- Keep the item that `key` has already, if any.
		do
			conflict := has (key)
			inserted := not conflict
			if inserted then
				force (v, key)
			end
			found_item := item (key)
		end

	extend (v: G; key: K)
		require
			not_present: not has (key)
		do
			force (v, key)
		end

	force (v: G; key: K)
		local
			i: INTEGER
		do
			i := place_of (key)
			if i > 0 then
				stored_items [i] := v
			else
				stored_keys.extend (key)
				stored_items.extend (v)
			end
		end

	replace (v: G; key: K)
		do
			if has (key) then
				force (v, key)
			end
		end

	remove (key: K)
		local
			i: INTEGER
		do
			i := place_of (key)
			if i > 0 then
				stored_keys.remove_i_th (i)
				stored_items.remove_i_th (i)
			end
		end

	wipe_out, clear_all
		do
			make (0)
		end

	copy (other: like Current)
		do
			standard_copy (other)
			stored_keys := stored_keys.twin
			stored_items := stored_items.twin
		end

feature {NONE} -- Implementation

	stored_keys: ARRAYED_LIST [K]

	stored_items: ARRAYED_LIST [G]

	place_of (key: K): INTEGER
		do
			from
				Result := count
			until
				Result = 0 or else stored_keys [Result] ~ key
			loop
				Result := Result - 1
			end
		end

end
