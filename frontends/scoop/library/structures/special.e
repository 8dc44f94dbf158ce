note
	description: "Areas of a fixed capacity, indexed from 0."

class
	SPECIAL [G]

inherit
	READABLE_INDEXABLE [G]
		redefine
			copy, is_equal
		end

create
	make_empty, make_filled

feature {NONE} -- Initialization

	make_empty (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			create storage.make (n)
		end

	make_filled (v: G; n: INTEGER)
		do
			from
				make_empty (n)
			until
				count = n
			loop
				extend (v)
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

	count: INTEGER

	capacity: INTEGER
		do
			Result := storage.count
		end

	valid_index (i: INTEGER): BOOLEAN
		do
			Result := 0 <= i and i < count
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := count = other.count and ∀ i: 0 |..| upper ¦ item (i) = other [i]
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
			storage.put (v, count)
			count := count + 1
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
		do
			across first |..| last is i loop
				force (v, i)
			end
		end

	copy (other: like Current)
		do
			standard_copy (other)
			storage := storage.resized (capacity, count, 0)
		end

feature {NONE} -- Implementation

	storage: NATIVE_ARRAY [G]

end
