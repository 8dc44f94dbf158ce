note
	description: "Positions in a traversal."

deferred class
	ITERATION_CURSOR [G]

feature -- Access

	item: G
		require
			valid_position: not after
		deferred
		end

	after: BOOLEAN
		deferred
		end

feature -- Cursor movement

	forth
		require
			valid_position: not after
		deferred
		end

end
