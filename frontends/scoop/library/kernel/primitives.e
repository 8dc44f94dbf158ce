note
	description: "What the library needs from the run-time."

class
	PRIMITIVES

feature -- Output

	output (text: PRIMITIVE_TEXT)
		external
			"built_in"
		end

feature -- Input

	clock: INTEGER_64
			-- Milliseconds since 1970.
		external
			"built_in"
		end

	next_character: CHARACTER_8
		external
			"built_in"
		end

	next_line: PRIMITIVE_TEXT
		external
			"built_in"
		end

	next_line_as_integer: INTEGER_32
		external
			"built_in"
		end

	next_line_as_integer_64: INTEGER_64
		external
			"built_in"
		end

	next_line_as_natural: NATURAL_32
		external
			"built_in"
		end

	next_line_as_real: REAL_64
		external
			"built_in"
		end

	argument_count: INTEGER
		external
			"built_in"
		end

	argument (i: INTEGER): PRIMITIVE_TEXT
		external
			"built_in"
		end

	file_at_start (path: PRIMITIVE_TEXT): PRIMITIVE_TEXT
			-- "+" and the content; "-" if there is no such file, and "!" if it has no folder either.
			-- Empty if that is not known.
		external
			"built_in"
		end

feature -- Control

	sleep (nanoseconds: INTEGER_64)
		external
			"built_in"
		end

	raise
		external
			"built_in"
		end

	halt (status: INTEGER)
		external
			"built_in"
		end

	tracks_exceptions: BOOLEAN
		external
			"built_in"
		end

	need_exceptions
			-- Have the program compiled so that it tracks them.
		external
			"built_in"
		end

feature -- Strings

	text_of (s: READABLE_STRING_GENERAL): PRIMITIVE_TEXT
		external
			"built_in"
		end

	string_of (text: PRIMITIVE_TEXT): STRING_8
		external
			"built_in"
		end

	string_32_of (text: PRIMITIVE_TEXT): STRING_32
		external
			"built_in"
		end

end
