note
	description: "The template of the readable strings of one character type."

deferred class
	SIZED

inherit
	READABLE_STRING_GENERAL

	READABLE_INDEXABLE [CHARACTER_N]

convert
	to_string_8: {STRING_8}, to_string_32: {STRING_32}

feature -- Access

	item alias "[]", at alias "@" (i: INTEGER): CHARACTER_N
		do
			Result := code (i).to_character_N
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

end
