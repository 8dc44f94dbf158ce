note
	description: "The program's command line, in strings of one type."

deferred class
	COMMAND_LINE_WORDS [S -> READABLE_STRING_GENERAL]

inherit
	ITERABLE [S]

feature -- Access

	argument_count: INTEGER
		do
			Result := {PRIMITIVES}.argument_count
		end

	argument (i: INTEGER): S
		require
			index_large_enough: i >= 0
			index_small_enough: i <= argument_count
		do
			Result := string_of ({PRIMITIVES}.argument (i))
		end

	command_name: S
		do
			Result := argument (0)
		end

	command_line: S
		local
			line: PRIMITIVE_TEXT
		do
			across 0 |..| argument_count is i loop
				line := line + (' ').to_text + {PRIMITIVES}.argument (i)
			end
			Result := string_of (line.slice (1, line.count))
		end

	argument_array: ARRAY [S]
		do
			create Result.make_filled (command_name, 0, argument_count)
			across 1 |..| argument_count is i loop
				Result [i] := argument (i)
			end
		end

	new_cursor: ITERATION_CURSOR [S]
		do
			Result := argument_array.new_cursor
		end

feature -- Options

	index_of_word_option, has_word_option (word: READABLE_STRING_GENERAL): INTEGER
		require
			opt_meaningful: not word.is_empty
		do
			Result := first_option (word, False)
		end

	index_of_beginning_with_word_option (word: READABLE_STRING_GENERAL): INTEGER
		require
			opt_meaningful: not word.is_empty
		do
			Result := first_option (word, True)
		end

	index_of_character_option, has_character_option (c: CHARACTER_32): INTEGER
		do
			across (1 |..| argument_count).new_cursor.reversed is i loop
				if is_option (i) and then {PRIMITIVES}.argument (i).position (c.to_text, 1) > 0 then
					Result := i
				end
			end
		end

	separate_word_option_value (word: READABLE_STRING_GENERAL): detachable S
		do
			Result := value_after (index_of_word_option (word))
		end

	separate_character_option_value (c: CHARACTER_32): detachable S
		do
			Result := value_after (index_of_character_option (c))
		end

	coalesced_word_option_value (word: READABLE_STRING_GENERAL): detachable S
		local
			text: PRIMITIVE_TEXT
		do
			if index_of_beginning_with_word_option (word) > 0 then
				text := {PRIMITIVES}.argument (index_of_beginning_with_word_option (word))
				Result := string_of (text.slice (word.count + 1, text.count))
			end
		end

feature {NONE} -- Implementation

	string_of (text: PRIMITIVE_TEXT): S
		deferred
		end

	is_option (i: INTEGER): BOOLEAN
		do
			Result := {PRIMITIVES}.argument (i).has_at ('-', 0)
		end

	first_option (word: READABLE_STRING_GENERAL; may_go_on: BOOLEAN): INTEGER
		local
			text: PRIMITIVE_TEXT
		do
			across (1 |..| argument_count).new_cursor.reversed is i loop
				text := {PRIMITIVES}.argument (i)
				if is_option (i) and text.slice (1, if may_go_on then word.count + 1 else text.count end) = {PRIMITIVES}.text_of (word) then
					Result := i
				end
			end
		end

	value_after (option: INTEGER): detachable S
			-- Void without the option, and empty if it has no value.
		local
			text: PRIMITIVE_TEXT
		do
			if option > 0 then
				if option < argument_count and then not is_option (option + 1) then
					text := {PRIMITIVES}.argument (option + 1)
				end
				Result := string_of (text)
			end
		end

end
