note
	description: "Objects that step through their own states."

deferred class
	REPEATABLE

inherit
	ITERATION_CURSOR [REPEATABLE]

feature -- Access

	item: like Current
		do
			Result := Current
		end

feature -- Execution

	act
		require
			not_after: not after
		do
		end

	repeat
		do
			from
			until
				after
			loop
				act
				forth
			end
		end

end
