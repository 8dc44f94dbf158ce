note
	description: "Positions in a traversal of a string."

class
	TEXT_ITERATION_CURSOR [G]

inherit
	FIXED_RANGE_ITERATION_CURSOR [G]
		redefine
			make, item
		end

create
	make

feature {NONE} -- Initialization

	make (a_target: like target)
		do
			Precursor (a_target)
			original := a_target.twin
		end

feature -- Access

	item: G
		do
			Result := original [target_index]
			if not target.valid_index (target_index) or else target [target_index] /= Result then
				refuse_change
			end
		end

feature {NONE} -- Implementation

	original: READABLE_INDEXABLE [G]

	refuse_change
			-- What the real cursor sees depends on the string's capacity.
		external
			"a character that has changed during a traversal of its string"
		end

end
