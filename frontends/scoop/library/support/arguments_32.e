note
	description: "The program's command line, in Unicode."

class
	ARGUMENTS_32

inherit
	COMMAND_LINE_WORDS [IMMUTABLE_STRING_32]

feature {NONE} -- Implementation

	string_of (text: PRIMITIVE_TEXT): IMMUTABLE_STRING_32
		do
			create Result.make_from_string ({PRIMITIVES}.string_32_of (text))
		end

end
