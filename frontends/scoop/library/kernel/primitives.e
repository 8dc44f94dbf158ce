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

end
