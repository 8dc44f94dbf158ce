note
	description: "Traversals of the area that a structure has at their start, even if it moves to another."

class
	AREA_ITERATION_CURSOR [G]

inherit
	FIXED_RANGE_ITERATION_CURSOR [G]
		redefine
			make, item, is_valid, target
		end

create
	make

feature {NONE} -- Initialization

	make (a_target: like target)
		do
			Precursor (a_target)
			area := a_target.area
		end

feature -- Access

	item: G
		do
			Result := area [target_index - first_index]
		end

	is_valid: BOOLEAN
		do
			Result := target.area = area and Precursor
		end

feature {NONE} -- Implementation

	target: AREA_OWNER [G]

	area: SPECIAL [G]

end
