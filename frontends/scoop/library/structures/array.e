note
	description: "Items with indexes between two bounds."

class
	ARRAY [G]

inherit
	CONTAINER [G]
		redefine
			copy, is_equal
		end

	READABLE_INDEXABLE [G]
		redefine
			new_cursor
		end

create
	make_empty, make, make_filled, make_from_array

feature -- Initialization

	make_empty
		do
			make (1, 0)
		end

	make (min_index, max_index: INTEGER)
		local
			default_item: G
		do
			make_filled (default_item, min_index, max_index)
		end

	make_filled (v: G; min_index, max_index: INTEGER)
		require
			valid_bounds: min_index <= max_index + 1
		do
			lower := min_index
			create storage.make (max_index - min_index + 1)
			fill_with (v)
		end

	make_from_array (other: ARRAY [G])
			-- Share the items of `other`.
		do
			lower := other.lower
			storage := other.storage
		end

feature -- Access

	new_cursor: FIXED_RANGE_ITERATION_CURSOR [G]
		do
			create Result.make (Current, False)
		end

	item alias "[]" (i: INTEGER): G assign put
		do
			Result := storage.item (i - lower)
		end

	at alias "@", entry (i: INTEGER): G assign put
		do
			Result := item (i)
		end

	lower: INTEGER

	upper: INTEGER
		do
			Result := lower + count - 1
		end

	count, capacity: INTEGER
		do
			Result := storage.count
		end

	subarray (first, last: INTEGER): ARRAY [G]
		require
			valid_bounds: lower <= first and first <= last + 1 and last <= upper
		do
			create Result.make (first, last)
			Result.subcopy (Current, first, last, first)
		end

	do_all_with_index (action: PROCEDURE [G, INTEGER])
		do
			across lower |..| upper is i loop
				action (item (i), i)
			end
		end

feature -- Status

	valid_index (i: INTEGER): BOOLEAN
		do
			Result := lower <= i and i <= upper
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := lower = other.lower and count = other.count and object_comparison = other.object_comparison
			Result := Result and ∀ i: lower |..| upper ¦ matches (item (i), other [i])
		end

	filled_with (v: G): BOOLEAN
		do
			Result := ∀ x: Current ¦ x = v
		end

	all_default: BOOLEAN
		local
			default_item: G
		do
			Result := filled_with (default_item)
		end

	same_items (other: like Current): BOOLEAN
		do
			Result := count = other.count and ∀ i: lower |..| upper ¦ item (i) = other [i - lower + other.lower]
		end

feature -- Element change

	put (v: G; i: INTEGER)
		require
			valid_index: valid_index (i)
		do
			storage.put (v, i - lower)
		end

	enter (v: G; i: INTEGER)
		do
			put (v, i)
		end

	force (v: G; i: INTEGER)
		do
			if not valid_index (i) then
				conservative_resize (i, i)
			end
			put (v, i)
		end

	fill_with (v: G)
		local
			i: INTEGER
		do
			from
			until
				i = storage.count
			loop
				storage.put (v, i)
				i := i + 1
			end
		end

	clear_all
		local
			default_item: G
		do
			fill_with (default_item)
		end

	subcopy (other: ARRAY [G]; first, last, position: INTEGER)
		local
			source: ARRAY [G]
		do
			source := other.twin
			across first |..| last is i loop
				put (source [i], position + i - first)
			end
		end

	copy (other: like Current)
		do
			standard_copy (other)
			storage := storage.resized (count, count, 0)
		end

feature -- Resizing

	rebase (a_lower: INTEGER)
		do
			lower := a_lower
		end

	grow (n: INTEGER)
		do
			if n > count then
				conservative_resize (lower, lower + n - 1)
			end
		end

	conservative_resize, resize (min_index, max_index: INTEGER)
		local
			default_item: G
		do
			conservative_resize_with_default (default_item, min_index, max_index)
		end

	conservative_resize_with_default (v: G; min_index, max_index: INTEGER)
		require
			good_indices: min_index <= max_index
		local
			kept: INTEGER_INTERVAL
		do
			kept := lower |..| upper
			if is_empty then
				make_filled (v, min_index, max_index)
			else
				storage := storage.resized (max_index.max (upper) - min_index.min (lower) + 1, count, (lower - min_index).max (0))
				lower := lower.min (min_index)
				across lower |..| (kept.lower - 1) is i loop
					put (v, i)
				end
				across (kept.upper + 1) |..| upper is i loop
					put (v, i)
				end
			end
		end

	remove_tail (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			storage := storage.resized ((count - n).max (0), (count - n).max (0), 0)
		end

feature {NONE} -- Implementation

	storage: NATIVE_ARRAY [G]

	make_from_storage (a_storage: NATIVE_ARRAY [G])
			-- Make a manifest array.
		do
			lower := 1
			storage := a_storage
		end

end
