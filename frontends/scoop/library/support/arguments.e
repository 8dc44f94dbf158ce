note
	description: "The program's command line."

class
	ARGUMENTS

inherit
	ITERABLE [STRING]

feature -- Access

	argument_count: INTEGER
		do
			Result := {PRIMITIVES}.argument_count
		end

	argument (i: INTEGER): STRING
		require
			index_large_enough: i >= 0
			index_small_enough: i <= argument_count
		do
			Result := {PRIMITIVES}.argument (i).to_string
		end

	command_name: STRING
		do
			Result := argument (0)
		end

	argument_array: ARRAY [STRING]
		do
			create Result.make (0, argument_count)
			across 0 |..| argument_count is i loop
				Result [i] := argument (i)
			end
		end

	new_cursor: ITERATION_CURSOR [STRING]
		do
			Result := argument_array.new_cursor
		end

	index_of_word_option (option: READABLE_STRING_GENERAL): INTEGER
		do
			from
				Result := 1
			until
				Result > argument_count or else argument (Result).same_string ("-" + option)
			loop
				Result := Result + 1
			end
			Result := Result \\ (argument_count + 1)
		end

end
