note
	description: "Structures whose items have consecutive indexes."

deferred class
	READABLE_INDEXABLE [G]

inherit
	ITERABLE [G]

feature -- Access

	item alias "[]" (i: INTEGER): G
		require
			valid_index: valid_index (i)
		deferred
		end

	lower: INTEGER
		deferred
		end

	upper: INTEGER
		deferred
		end

	valid_index (i: INTEGER): BOOLEAN
		deferred
		ensure
			only_if_in_index_set: Result implies lower <= i and i <= upper
		end

	index_set: INTEGER_INTERVAL
		do
			create Result.make (lower, upper)
		end

	new_cursor: INDEXABLE_ITERATION_CURSOR [G]
		do
			create Result.make (Current)
		end

invariant
	consistent_boundaries: lower <= upper or else lower = upper + 1

end
