note
	description: "Lists with a capacity."

class
	ARRAYED_LIST [G]

inherit
	LIST [G]
		undefine
			full
		redefine
			insert_at, put_front, new_cursor
		end

	RESIZABLE [G]

create
	make, make_filled, make_from_array, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

feature -- Initialization

	make (n: INTEGER)
		require
			valid_number_of_items: n >= 0
		do
			wipe_out
			capacity := n
		end

	make_filled (n: INTEGER)
		local
			default_item: G
		do
			from
				make (n)
			until
				count = n
			loop
				insert_at (default_item, count + 1)
			end
		end

	make_from_array, make_from_iterable (other: ITERABLE [G])
		do
			across other is x loop
				insert_at (x, count + 1)
			end
			capacity := count
		end

feature -- Element change

	put_front (v: G)
		do
			insert_at (v, 1)
			index := index + 1
		end

feature -- Conversion

	to_array: ARRAY [G]
		do
			create Result.make (1, count)
			across 1 |..| count is i loop
				Result [i] := i_th (i)
			end
		end

feature -- Iteration

	new_cursor: FIXED_RANGE_ITERATION_CURSOR [G]
		do
			create Result.make (Current, False)
		end

	do_all_with_index (action: PROCEDURE [G, INTEGER])
		do
			across 1 |..| count is i loop
				action (i_th (i), i)
			end
		end

feature {NONE} -- Implementation

	insert_at (v: G; position: INTEGER)
		do
			grow_if_full ((position > count).to_integer)
			Precursor (v, position)
		end

end
