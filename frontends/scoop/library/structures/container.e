note
	description: "Structures that hold a finite number of items."

deferred class
	CONTAINER [G]

inherit
	ITERABLE [G]

feature -- Access

	count: INTEGER
		deferred
		end

	occurrences (v: G): INTEGER
		do
			across Current is x loop
				Result := Result + matches (v, x).to_integer
			end
		end

	linear_representation: LIST [G]
		do
			create {ARRAYED_LIST [G]} Result.make_from_iterable (Current)
		end

feature -- Status

	is_empty, empty: BOOLEAN
		do
			Result := count = 0
		end

	full: BOOLEAN
		do
		end

	has (v: G): BOOLEAN
		do
			Result := ∃ x: Current ¦ matches (v, x)
		end

	object_comparison: BOOLEAN

	changeable_comparison_criterion: BOOLEAN
		do
			Result := True
		end

	compare_objects
		require
			changeable_comparison_criterion: changeable_comparison_criterion
		do
			object_comparison := True
		end

	compare_references
		require
			changeable_comparison_criterion: changeable_comparison_criterion
		do
			object_comparison := False
		end

feature -- Iteration

	do_all (action: PROCEDURE [G])
		do
			across Current is x loop
				action (x)
			end
		end

	do_if (action: PROCEDURE [G]; test: FUNCTION [G, BOOLEAN])
		do
			across Current is x loop
				if test (x) then
					action (x)
				end
			end
		end

	for_all (test: FUNCTION [G, BOOLEAN]): BOOLEAN
		do
			Result := ∀ x: Current ¦ test (x)
		end

	there_exists (test: FUNCTION [G, BOOLEAN]): BOOLEAN
		do
			Result := ∃ x: Current ¦ test (x)
		end

feature {NONE} -- Implementation

	matches (a, b: G): BOOLEAN
		do
			if object_comparison then
				Result := a ~ b
			else
				Result := a = b
			end
		end

	has_same_row (other: CONTAINER [G]): BOOLEAN
		local
			theirs: ITERATION_CURSOR [G]
		do
			Result := count = other.count and object_comparison = other.object_comparison
			theirs := other.new_cursor
			across Current is x loop
				if Result then
					Result := matches (x, theirs.item)
					theirs.forth
				end
			end
		end

end
