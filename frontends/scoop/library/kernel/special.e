note
	description: "Areas of a fixed capacity, indexed from 0. Equal areas have equal heaps, so a search sees them as one state."

class
	SPECIAL [G]

inherit
	READABLE_INDEXABLE [G]
		redefine
			new_cursor, copy, is_equal, shallow_twin, reference_count, reference_at, set_reference_at, has_same_values
		end

create
	make_empty, make_filled

feature {NONE} -- Initialization

	make_empty (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			capacity := n
		end

	make_filled (v: G; n: INTEGER)
		do
			make_empty (n)
			fill_with (v, 0, n - 1)
		end

	make_from_storage (cells: NATIVE_ARRAY [G])
			-- Make the area of a manifest array.
		do
			count := cells.count
			capacity := count
			if count > 0 then
				storage := cells
			end
		end

feature -- Access

	item alias "[]" (i: INTEGER): G assign put
		do
			Result := storage.item (i)
		end

	at alias "@" (i: INTEGER): G assign put
		do
			Result := item (i)
		end

	lower: INTEGER = 0

	upper: INTEGER
		do
			Result := count - 1
		end

	count, capacity: INTEGER

	index_of (v: G; first: INTEGER): INTEGER
		require
			valid_start_position: first >= 0
		do
			from
				Result := first
			until
				Result >= count or else item (Result) ~ v
			loop
				Result := Result + 1
			end
			if Result >= count then
				Result := -1
			end
		end

	new_cursor: SPECIAL_ITERATION_CURSOR [G]
		do
			create Result.make (Current)
		end

	to_array: ARRAY [G]
		do
			create Result.make_from_special (Current)
		end

feature -- Status

	valid_index (i: INTEGER): BOOLEAN
		do
			Result := 0 <= i and i < count
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := count = other.count and same_items (other, 0, 0, count)
		end

	filled_with (v: G; first, last: INTEGER): BOOLEAN
		require
			valid_range: 0 <= first and first <= last + 1 and last < count
		do
			Result := ∀ i: first |..| last ¦ item (i) = v
		end

	same_items (other: like Current; source, destination, n: INTEGER): BOOLEAN
		require
			not_negative: source >= 0 and destination >= 0 and n >= 0
			small_enough: source + n <= other.count and destination + n <= count
		do
			Result := ∀ i: 0 |..| (n - 1) ¦ other [source + i] = item (destination + i)
		end

feature -- Element change

	put (v: G; i: INTEGER)
		require
			valid_index: valid_index (i)
		do
			storage.put (v, i)
		end

	extend (v: G)
		require
			count_small_enough: count < capacity
		do
			if storage /= Void and then count < storage.count then
				count := count + 1
			else
				set_count (count + 1)
			end
			storage.put (v, count - 1)
		end

	force (v: G; i: INTEGER)
		do
			if i = count then
				extend (v)
			else
				put (v, i)
			end
		end

	fill_with (v: G; first, last: INTEGER)
		require
			valid_range: 0 <= first and first <= count.min (last + 1) and last < capacity
		local
			i: INTEGER
		do
			if last >= count then
				set_count (last + 1)
			end
			from
				i := first
			until
				i > last
			loop
				storage.put (v, i)
				i := i + 1
			end
		end

	extend_filled (v: G)
		do
			fill_with (v, count, capacity - 1)
		end

	replace_all (v: G)
		do
			fill_with (v, 0, upper)
		end

	fill_with_default (first, last: INTEGER)
		require
			is_self_initializing: ({G}).has_default
			end_index_valid: last < count
		do
			fill_with (({G}).default, first, last)
		end

	copy_data (other: SPECIAL [G]; source, destination, n: INTEGER)
		require
			not_negative: source >= 0 and destination >= 0 and n >= 0
			small_enough: source + n <= other.count and destination <= count and destination + n <= capacity
		local
			i, step: INTEGER
		do
			if destination + n > count then
				set_count (destination + n)
			end
			step := 1
			if other = Current and source < destination then
				i := n - 1
				step := -1
			end
			from
			until
				i < 0 or i = n
			loop
				storage.put (other.storage.item (source + i), destination + i)
				i := i + step
			end
		end

	move_data, overlapping_move, non_overlapping_move (source, destination, n: INTEGER)
		do
			copy_data (Current, source, destination, n)
		end

	insert_data (other: SPECIAL [G]; source, destination, n: INTEGER)
		require
			valid_destination: 0 <= destination and destination <= count
			small_enough: n >= 0 and count + n <= capacity
			valid_source: source >= 0 and source + n <= other.count
		local
			moved: INTEGER
		do
			moved := count - destination
			set_count (count + n)
			move_data (destination, destination + n, moved)
			copy_data (other, source, destination, n)
		end

	copy (other: like Current)
		do
			standard_copy (other)
			if storage /= Void then
				storage := storage.resized (storage.count, count)
			end
		end

feature -- Removal

	keep_head (n: INTEGER)
		require
			valid_count: 0 <= n and n <= count
		do
			set_count (n)
		end

	keep_tail (n: INTEGER)
		do
			move_data (count - n, 0, n)
			keep_head (n)
		end

	remove_head (n: INTEGER)
		do
			keep_tail (count - n)
		end

	remove_tail (n: INTEGER)
		do
			keep_head (count - n)
		end

	wipe_out
		do
			set_count (0)
		end

feature -- Resizing

	resized_area (n: INTEGER): like Current
		do
			create Result.make_empty (n)
			Result.copy_data (Current, 0, 0, n.min (count))
		end

	resized_area_with_default (v: G; n: INTEGER): like Current
		do
			Result := resized_area (n)
			Result.extend_filled (v)
		end

	aliased_resized_area (n: INTEGER): like Current
			-- An area shrinks in place, and moves when it grows.
		require
			n_non_negative: n >= 0
		do
			if n > capacity then
				Result := resized_area (n)
			else
				capacity := n
				set_count (count.min (n))
				Result := Current
			end
		end

	aliased_resized_area_with_default (v: G; n: INTEGER): like Current
		do
			Result := aliased_resized_area (n)
			Result.extend_filled (v)
		end

feature -- Iteration

	do_all_in_bounds (action: PROCEDURE [G]; first, last: INTEGER)
		do
			across first |..| last is i loop
				action (item (i))
			end
		end

	do_if_in_bounds (action: PROCEDURE [G]; test: FUNCTION [G, BOOLEAN]; first, last: INTEGER)
		do
			across first |..| last is i loop
				if test (item (i)) then
					action (item (i))
				end
			end
		end

	there_exists_in_bounds (test: FUNCTION [G, BOOLEAN]; first, last: INTEGER): BOOLEAN
		do
			Result := ∃ i: first |..| last ¦ test (item (i))
		end

	for_all_in_bounds (test: FUNCTION [G, BOOLEAN]; first, last: INTEGER): BOOLEAN
		do
			Result := ∀ i: first |..| last ¦ test (item (i))
		end

feature {NONE} -- Implementation

	storage: detachable NATIVE_ARRAY [G]
			-- Void without items. Its length is the least power of 2 that suffices, or else `capacity`.

	set_count (n: INTEGER)
		local
			length: INTEGER
		do
			from
				length := 1
			until
				length >= n or length >= 0x40000000
			loop
				length := 2 * length
			end
			length := length.min (capacity)
			if n = 0 then
				storage := Void
			elseif storage = Void then
				create storage.make (length)
			elseif length /= storage.count then
				storage := storage.resized (length, count.min (n))
			else
				from
				until
					count <= n
				loop
					count := count - 1
					storage.clear (count)
				end
			end
			count := n
		end

	shallow_twin: like Current
		do
			Result := twin
		end

	reference_count: INTEGER
		do
			Result := count
		end

	reference_at (i: INTEGER): detachable separate ANY
		do
			Result := item (i - 1)
		end

	set_reference_at (v: detachable separate ANY; i: INTEGER)
		do
			if attached {G} v as x then
				put (x, i - 1)
			end
		end

	has_same_values (other: ANY): BOOLEAN
		do
			Result := same_type (other) and count = other.reference_count
		end

	copy_bytes (other: separate SPECIAL [G]; n: INTEGER)
			-- What `base_address.memory_copy (other.base_address, n)` does.
		local
			size: INTEGER
		do
			size := item_bytes
			if size = 0 or else n \\ size /= 0 or else n < 0 or else n // size > count.min (other.count) then
				refuse_bytes
			end
			across 0 |..| (n // size - 1) is i loop
				put (other [i], i)
			end
		end

	item_bytes: INTEGER
			-- 0 if the items are not of a basic type.
		local
			x: G
		do
			if attached {REAL_64} x or attached {INTEGER_64} x or attached {NATURAL_64} x then
				Result := 8
			elseif attached {REAL_32} x or attached {INTEGER_32} x or attached {NATURAL_32} x or attached {CHARACTER_32} x then
				Result := 4
			elseif attached {INTEGER_16} x or attached {NATURAL_16} x then
				Result := 2
			elseif attached {INTEGER_8} x or attached {NATURAL_8} x or attached {CHARACTER_8} x or attached {BOOLEAN} x then
				Result := 1
			end
		end

	refuse_bytes
		external
			"a copy of memory that is not one of whole basic items"
		end

end
