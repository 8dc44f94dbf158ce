note
	description: "The template of the readable strings of one character type."

deferred class
	SIZED

inherit
	READABLE_STRING_GENERAL
		rename
			item as character_32_item
		end

	READABLE_INDEXABLE [CHARACTER_N]
		redefine
			new_cursor
		end

convert
	as_string_8: {STRING_8}, to_string_32: {STRING_32}

feature -- Access

	item alias "[]" (i: INTEGER): CHARACTER_N
		do
			Result := code (i).to_character_N
		end

	at alias "@" (i: INTEGER): CHARACTER_N
		do
			Result := item (i)
		end

	lower: INTEGER = 1

	upper: INTEGER
		do
			Result := count
		end

	string: STRING_N
		do
			create Result.make_from_text (text)
		end

	new_cursor: TEXT_ITERATION_CURSOR [CHARACTER_N]
		do
			create Result.make (Current)
		end

	is_string_8: BOOLEAN
		do
			Result := {CHARACTER_N}.max_value = 255
		end

end
