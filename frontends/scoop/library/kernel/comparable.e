note
	description: "Objects in a total order."

deferred class
	COMPARABLE

inherit
	PART_COMPARABLE
		redefine
			is_less, is_less_equal, is_greater, is_greater_equal, is_equal
		end

feature -- Comparison

	is_less alias "<" (other: like Current): BOOLEAN
		deferred
		ensure then
			asymmetric: Result implies not (other < Current)
		end

	is_less_equal alias "<=" (other: like Current): BOOLEAN
		do
			Result := not (other < Current)
		ensure then
			definition: Result = (Current < other or Current ~ other)
		end

	is_greater alias ">" (other: like Current): BOOLEAN
		do
			Result := other < Current
		ensure then
			definition: Result = (other < Current)
		end

	is_greater_equal alias ">=" (other: like Current): BOOLEAN
		do
			Result := not (Current < other)
		ensure then
			definition: Result = (other <= Current)
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := is_unordered_with (other)
		ensure then
			trichotomy: Result = is_unordered_with (other)
		end

	three_way_comparison alias "⋚" (other: like Current): INTEGER
		do
			if Current < other then
				Result := -1
			elseif other < Current then
				Result := 1
			end
		ensure
			equal_zero: (Result = 0) = (Current ~ other)
			smaller_negative: (Result = -1) = (Current < other)
			greater_positive: (Result = 1) = (Current > other)
		end

	min alias "∧" (other: like Current): like Current
		do
			Result := (if Current <= other then Current else other end)
		ensure
			least: Result = (if Current <= other then Current else other end)
		end

	max alias "∨" (other: like Current): like Current
		do
			Result := (if Current >= other then Current else other end)
		ensure
			greatest: Result = (if Current >= other then Current else other end)
		end

feature {NONE} -- Implementation

	is_unordered_with (other: like Current): BOOLEAN
		do
			Result := not (Current < other or other < Current)
		end

invariant
	irreflexive_comparison: not (Current < Current)

end
