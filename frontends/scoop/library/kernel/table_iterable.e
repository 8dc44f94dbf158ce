note
	description: "Structures whose traversals have keys."

deferred class
	TABLE_ITERABLE [G, K]

inherit
	ITERABLE [G]

feature -- Access

	new_cursor: TABLE_ITERATION_CURSOR [G, K]
		deferred
		end

end
