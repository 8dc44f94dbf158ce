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

	linear_representation: ARRAYED_LIST [G]
		do
			create Result.make_from_iterable (Current)
		end

feature -- Status

	is_empty: BOOLEAN
		do
			Result := count = 0
		end

	has (v: G): BOOLEAN
		do
			Result := occurrences (v) > 0
		end

	object_comparison: BOOLEAN

	compare_objects
		do
			object_comparison := True
		end

	compare_references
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

end
