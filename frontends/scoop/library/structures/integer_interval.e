note
	description: "The integers between two bounds."

class
	INTEGER_INTERVAL

inherit
	CONTAINER [INTEGER]
		rename
			has as has alias "∋"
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

	count, capacity: INTEGER
		do
			Result := upper - lower + 1
		end

	item alias "[]" (i: INTEGER): INTEGER
		do
			Result := i
		end

	at alias "@" (i: INTEGER): INTEGER
		do
			Result := item (i)
		end

	has alias "∋", valid_index (i: INTEGER): BOOLEAN
		do
			Result := lower <= i and i <= upper
		end

	as_array: ARRAY [INTEGER]
		do
			create Result.make_filled (0, lower, upper)
			across Current is i loop
				Result [i] := i
			end
		end

	exists (test: FUNCTION [INTEGER, BOOLEAN]): BOOLEAN
		do
			Result := there_exists (test)
		end

	hold_count (test: FUNCTION [INTEGER, BOOLEAN]): INTEGER
		do
			across Current is i loop
				Result := Result + test (i).to_integer
			end
		end

feature -- Element change

	extend, put (i: INTEGER)
		do
			if i < lower then
				lower := i
			else
				upper := upper.max (i)
			end
		end

	resize (min_index, max_index: INTEGER)
		do
			lower := lower.min (min_index)
			upper := upper.max (max_index)
		end

end
