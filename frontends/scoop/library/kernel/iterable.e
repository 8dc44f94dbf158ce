note
	description: "Structures that `across` can traverse."

deferred class
	ITERABLE [G]

feature -- Access

	new_cursor: ITERATION_CURSOR [G]
		deferred
		ensure
			result_attached: Result /= Void
		end

end
