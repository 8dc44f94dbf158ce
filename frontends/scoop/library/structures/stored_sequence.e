note
	description: "Items in a row. Equal rows have equal heaps, so a search sees them as one state."

deferred class
	STORED_SEQUENCE [G]

inherit
	COLLECTION [G]
		redefine
			copy, is_equal
		end

	READABLE_INDEXABLE [G]
		rename
			item as i_th alias "[]"
		export
			{NONE} i_th, lower, upper, valid_index
		end

feature -- Access

	count: INTEGER

feature -- Comparison

	is_equal (other: like Current): BOOLEAN
		do
			Result := count = other.count and object_comparison = other.object_comparison
			Result := Result and ∀ i: 1 |..| count ¦ matches (i_th (i), other.i_th (i))
		end

feature -- Element change

	wipe_out
		do
			storage := Void
			count := 0
		end

	copy (other: like Current)
		do
			standard_copy (other)
			if storage /= Void then
				storage := storage.resized (storage.count, count, 0)
			end
		end

feature {NONE} -- Implementation

	storage: detachable NATIVE_ARRAY [G]
			-- Void if there are no items; otherwise its length is the least power of 2 that suffices.

	i_th alias "[]" (i: INTEGER): G
		do
			Result := storage.item (i - 1)
		end

	lower: INTEGER = 1

	upper: INTEGER
		do
			Result := count
		end

	valid_index (i: INTEGER): BOOLEAN
		do
			Result := 1 <= i and i <= count
		end

	insert_at (v: G; position: INTEGER)
		local
			i: INTEGER
		do
			if storage = Void then
				create storage.make (1)
			elseif count = storage.count then
				storage := storage.resized (2 * count, count, 0)
			end
			from
				i := count
			until
				i < position
			loop
				storage.put (storage.item (i - 1), i)
				i := i - 1
			end
			storage.put (v, position - 1)
			count := count + 1
		end

	remove_at (position: INTEGER)
		local
			i: INTEGER
		do
			from
				i := position
			until
				i >= count
			loop
				storage.put (storage.item (i), i - 1)
				i := i + 1
			end
			count := count - 1
			storage.clear (count)
			if count = 0 then
				storage := Void
			elseif 2 * count = storage.count then
				storage := storage.resized (count, count, 0)
			end
		end

end
