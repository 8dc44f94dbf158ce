note
	description: "The program's command line."

class
	ARGUMENTS

inherit
	COMMAND_LINE_WORDS [STRING]

feature {NONE} -- Implementation

	string_of (text: PRIMITIVE_TEXT): STRING
		do
			Result := text.to_string
		end

end
