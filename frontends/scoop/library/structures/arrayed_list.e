note
	description: "Lists in an area."

class
	ARRAYED_LIST [G]

inherit
	LIST [G]
		redefine
			put_front, search, append, copy
		end

	RESIZABLE [G]

	AREA_OWNER [G]
		rename
			item as i_th alias "[]", upper as count
		end

create
	make, make_filled, make_from_array, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

feature -- Initialization

	make (n: INTEGER)
		require
			valid_number_of_items: n >= 0
		do
			index := 0
			create area.make_empty (n)
		end

	make_filled (n: INTEGER)
		require
			has_default: ({G}).has_default
		do
			make (n)
			area.extend_filled (({G}).default)
		end

	make_from_array (other: ARRAY [G])
			-- Share the items of `other`.
		do
			index := 0
			area := other.area
		end

	make_from_iterable (other: ITERABLE [G])
		do
			make (0)
			across other is x loop
				if full then
					automatic_grow
				end
				extend (x)
			end
			trim
		end

feature -- Access

	i_th alias "[]" (i: INTEGER): G assign put_i_th
		do
			Result := area [i - 1]
		end

	count, upper: INTEGER
		do
			Result := area.count
		end

	capacity: INTEGER
		do
			Result := area.capacity
		end

	cursor: CURSOR
		do
			create Result.make (index, Void)
		end

	to_array: ARRAY [G]
			-- It shares the items.
		do
			create Result.make_from_special (area)
		end

	all_default: BOOLEAN
		require
			has_default: ({G}).has_default
		do
			Result := area.filled_with (({G}).default, 0, count - 1)
		end

feature -- Cursor movement

	search (v: G)
		do
			index := index.max (1)
			Precursor (v)
		end

feature -- Element change

	put_front (v: G)
		do
			insert_at (v, 1)
			index := index + 1
		end

	put_i_th (v: G; i: INTEGER)
		do
			area.put (v, i - 1)
		end

	append (other: CONTAINER [G])
		do
			if attached {ARRAYED_LIST [G]} other as list then
				grow (count + list.count)
				area.copy_data (list.area, 0, count, list.count)
			else
				Precursor (other)
			end
		end

	copy (other: like Current)
		do
			if other /= Current then
				standard_copy (other)
				area := area.twin
			end
		end

	wipe_out
		do
			area.wipe_out
			index := 0
		end

feature -- Resizing

	grow (n: INTEGER)
		do
			if n > capacity then
				area := area.resized_area (n)
			end
		end

	resize (n: INTEGER)
		require
			new_capacity_large_enough: n >= capacity
		do
			grow (n)
		end

	trim
		do
			area := area.aliased_resized_area (count)
		end

feature {NONE} -- Implementation

	index_at (p: CURSOR): INTEGER
		do
			Result := p.index
		end

	put_last (v: G)
		do
			if full then
				grow (count + 1 + additional_space)
			end
			area.extend (v)
		end

	insert_at (v: G; position: INTEGER)
		do
			if position > count then
				put_last (v)
			else
				if full then
					automatic_grow
				end
				area.move_data (position - 1, position, count - position + 1)
				area.put (v, position - 1)
			end
		end

	splice (other: like Current; position: INTEGER)
		do
			if not other.is_empty then
				grow (count + other.count)
				area.insert_data (other.area, 0, position - 1, other.count)
				other.wipe_out
			end
		end

	remove_at (position: INTEGER)
		do
			area.move_data (position, position - 1, count - position)
			area.remove_tail (1)
		end

end
