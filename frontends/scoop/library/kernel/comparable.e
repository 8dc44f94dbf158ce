note
	description: "Objects in a total order."

deferred class
	COMPARABLE

inherit
	PART_COMPARABLE
		redefine
			is_less_equal, is_equal
		end

feature -- Comparison

	is_less_equal alias "<=" (other: like Current): BOOLEAN
		do
			Result := not (other < Current)
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := not (Current < other) and not (other < Current)
		end

	three_way_comparison alias "⋚" (other: like Current): INTEGER
		do
			if Current < other then
				Result := -1
			elseif other < Current then
				Result := 1
			end
		end

	min (other: like Current): like Current
		do
			if Current <= other then
				Result := Current
			else
				Result := other
			end
		end

	max (other: like Current): like Current
		do
			if Current >= other then
				Result := Current
			else
				Result := other
			end
		end

end
