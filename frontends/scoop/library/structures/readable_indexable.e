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
		end

	new_cursor: INDEXABLE_ITERATION_CURSOR [G]
		do
			create Result.make (Current, False)
		end

end
