note
	description: "Positions in a traversal that has keys."

deferred class
	TABLE_ITERATION_CURSOR [G, K]

inherit
	ITERATION_CURSOR [G]

feature -- Access

	key: K
		require
			valid_position: not after
		deferred
		end

end
