note
	description: "Items with indexes between two bounds."

class
	ARRAY [G]

inherit
	RESIZABLE [G]
		redefine
			copy, is_equal, resizable
		end

	AREA_OWNER [G]

create
	make_empty, make, make_filled, make_from_array, make_from_special

convert
	to_special: {SPECIAL [G]}

feature -- Initialization

	make_empty
		do
			make_from_special (create {SPECIAL [G]}.make_empty (0))
		end

	make (min_index, max_index: INTEGER)
		require
			has_default: min_index <= max_index implies ({G}).has_default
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
			upper := max_index
			create area.make_filled (v, count)
		end

	make_from_array (other: ARRAY [G])
			-- Share the items of `other`.
		do
			lower := other.lower
			upper := other.upper
			area := other.area
		end

	make_from_special (items: SPECIAL [G])
		do
			lower := 1
			upper := items.count
			area := items
		end

feature -- Access

	item alias "[]" (i: INTEGER): G assign put
		do
			Result := area [i - lower]
		end

	at alias "@", entry (i: INTEGER): G assign put
		do
			Result := item (i)
		end

	lower, upper: INTEGER

	count, capacity: INTEGER
		do
			Result := upper - lower + 1
		end

	subarray (first, last: INTEGER): ARRAY [G]
		require
			valid_bounds: lower <= first and first <= last + 1 and last <= upper
		do
			create Result.make_from_special (create {SPECIAL [G]}.make_empty (last - first + 1))
			Result.area.copy_data (area, first - lower, 0, last - first + 1)
			Result.make_from_special (Result.area)
			Result.rebase (first)
		end

	to_special: SPECIAL [G]
		do
			Result := area
		end

feature -- Status

	valid_index (i: INTEGER): BOOLEAN
		do
			Result := lower <= i and i <= upper
		end

	extendible, prunable: BOOLEAN = False

	resizable: BOOLEAN
		do
			Result := ({G}).has_default
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := other = Current or else lower = other.lower and then has_same_row (other)
		end

	filled_with (v: G): BOOLEAN
		do
			Result := area.filled_with (v, 0, count - 1)
		end

	all_default: BOOLEAN
		do
			Result := is_empty or else resizable and then filled_with (({G}).default)
		end

	same_items (other: like Current): BOOLEAN
		do
			Result := count = other.count and then area.same_items (other.area, 0, 0, count)
		end

feature -- Element change

	put (v: G; i: INTEGER)
		require
			valid_index: valid_index (i)
		do
			area.put (v, i - lower)
		end

	enter (v: G; i: INTEGER)
		do
			put (v, i)
		end

	force (v: G; i: INTEGER)
		require
			has_default: i < lower - 1 or i > upper + 1 implies ({G}).has_default
		local
			default_item: G
		do
			reach (default_item, i)
			put (v, i)
		end

	force_and_fill (v: G; i: INTEGER)
		do
			if count > 0 and lower - i > count then
				refuse_far_fill
			end
			reach (v, i)
			put (v, i)
		end

	fill_with (v: G)
		do
			area.fill_with (v, 0, count - 1)
		end

	clear_all
		require
			has_default: resizable
		do
			area.replace_all (({G}).default)
		end

	discard_items
		require
			has_default: resizable
		do
			create area.make_filled (({G}).default, count)
		end

	subcopy (other: ARRAY [G]; first, last, position: INTEGER)
		require
			valid_bounds: other.lower <= first and first <= last + 1 and last <= other.upper
			enough_space: position >= lower and upper - position >= last - first
		do
			area.copy_data (other.area, first - other.lower, position - lower, last - first + 1)
		end

	copy (other: like Current)
		do
			if other /= Current then
				standard_copy (other)
				area := area.twin
			end
		end

feature -- Removal

	keep_head (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			if n < count then
				upper := lower + n - 1
				area := area.aliased_resized_area (n)
			end
		end

	keep_tail (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			if n < count then
				area.move_data (count - n, 0, n)
				lower := upper - n + 1
				area := area.aliased_resized_area (n)
			end
		end

	remove_head (n: INTEGER)
		require
			n_non_negative: n >= 0
		do
			keep_tail ((count - n).max (0))
		end

	remove_tail (n: INTEGER)
		require
			n_non_negative: n >= 0
		do
			keep_head ((count - n).max (0))
		end

feature -- Resizing

	rebase (a_lower: INTEGER)
		do
			upper := a_lower + count - 1
			lower := a_lower
		end

	grow (n: INTEGER)
		do
			if n > count then
				conservative_resize (lower, lower + n - 1)
			end
		end

	trim
		do
			if count < area.capacity then
				area := area.aliased_resized_area (count)
			end
		end

	conservative_resize, resize (min_index, max_index: INTEGER)
		require
			has_default: resizable
		do
			conservative_resize_with_default (({G}).default, min_index, max_index)
		end

	conservative_resize_with_default (v: G; min_index, max_index: INTEGER)
		require
			good_indices: min_index <= max_index
		local
			size: INTEGER
		do
			if area.capacity = 0 then
				rebase (min_index)
			end
			size := max_index.max (upper) - min_index.min (lower) + 1
			if size > area.count then
				area := area.aliased_resized_area (size)
			end
			widen (v, min_index, max_index)
		end

feature {NONE} -- Implementation

	reach (filler: G; i: INTEGER)
		local
			size: INTEGER
		do
			size := i.max (upper) - i.min (lower) + 1
			if size > area.capacity then
				area := area.aliased_resized_area (size.max (area.capacity + additional_space))
			end
			widen (filler, i, i)
		end

	widen (filler: G; min_index, max_index: INTEGER)
			-- Take in these indexes, for which `area` has room.
		local
			kept, shift: INTEGER
		do
			kept := count
			shift := (lower - min_index).max (0)
			lower := lower - shift
			upper := upper.max (max_index)
			if count > area.count then
				area.fill_with (filler, area.count, count - 1)
			end
			if shift > 0 then
				area.move_data (0, shift, kept)
				area.fill_with (filler, 0, shift - 1)
			end
		end

	refuse_far_fill
			-- EiffelBase's own code breaks a precondition of SPECIAL there.
		external
			"`force_and_fill` further below `lower` than the array is long"
		end

end
