note
	description: "The integers between two bounds."

class
	INTEGER_INTERVAL

inherit
	CONTAINER [INTEGER]
		redefine
			has
		end

	READABLE_INDEXABLE [INTEGER]

create
	make

feature {NONE} -- Initialization

	make (min_index, max_index: INTEGER)
		do
			lower := 1
			if min_index <= max_index then
				lower := min_index
				upper := max_index
			end
		end

feature -- Access

	lower, upper: INTEGER

	count: INTEGER
		do
			Result := upper - lower + 1
		end

	item alias "[]" (i: INTEGER): INTEGER
		do
			Result := i
		end

	has, valid_index (i: INTEGER): BOOLEAN
		do
			Result := lower <= i and i <= upper
		end

	as_array: ARRAY [INTEGER]
		do
			create Result.make (lower, upper)
			across Current is i loop
				Result [i] := i
			end
		end

end
