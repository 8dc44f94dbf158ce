note
	description: "Lists made with a capacity, which is only a hint."

class
	ARRAYED_LIST [G]

inherit
	LIST [G]

create
	make, make_filled, make_from_array, make_from_iterable

feature -- Initialization

	make (n: INTEGER)
		require
			valid_number_of_items: n >= 0
		do
			wipe_out
		end

	make_filled (n: INTEGER)
		require
			valid_number_of_items: n >= 0
		local
			default_item: G
		do
			from
				wipe_out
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
		end

feature -- Conversion

	to_array: ARRAY [G]
		do
			create Result.make (1, count)
			across 1 |..| count is i loop
				Result [i] := i_th (i)
			end
		end

feature -- Resizing

	grow, resize (n: INTEGER)
		do
		end

end
