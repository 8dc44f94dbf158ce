note
	description: "Structures that keep their items in an area, which they can share."

deferred class
	AREA_OWNER [G]

inherit
	READABLE_INDEXABLE [G]
		redefine
			new_cursor
		end

feature -- Access

	area: SPECIAL [G]

	new_cursor: AREA_ITERATION_CURSOR [G]
		do
			create Result.make (Current)
		end

feature -- Iteration

	do_all_with_index (action: PROCEDURE [G, INTEGER])
		do
			across Current is x loop
				action (x, @ x.target_index)
			end
		end

	do_if_with_index (action: PROCEDURE [G, INTEGER]; test: FUNCTION [G, INTEGER, BOOLEAN])
		do
			across Current is x loop
				if test (x, @ x.target_index) then
					action (x, @ x.target_index)
				end
			end
		end

end
