note
	description: "Positions in a traversal of a table."

class
	TABLE_ITERATION_CURSOR [G, K]

inherit
	INDEXABLE_ITERATION_CURSOR [G]

create
	make_with_keys

feature {NONE} -- Initialization

	make_with_keys (items: LIST [G]; a_keys: LIST [K])
		do
			make (items, False)
			keys := a_keys
		end

feature -- Access

	key: K
		do
			Result := keys [target_index]
		end

feature {NONE} -- Implementation

	keys: LIST [K]

end
