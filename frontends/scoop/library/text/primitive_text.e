note
	description: "Immutable characters, indexed from 0. The operations are pure and total."

expanded class
	PRIMITIVE_TEXT

feature -- Access

	count: INTEGER
		external
			"built_in"
		end

	code_at (i: INTEGER): NATURAL_32
		external
			"built_in"
		end

	slice (start, stop: INTEGER): PRIMITIVE_TEXT
			-- From `start` up to, but without, `stop`.
		external
			"built_in"
		end

	plus alias "+" (other: PRIMITIVE_TEXT): PRIMITIVE_TEXT
		external
			"built_in"
		end

	is_less alias "<" (other: PRIMITIVE_TEXT): BOOLEAN
		external
			"built_in"
		end

feature -- Conversion

	to_integer_64: INTEGER_64
		external
			"built_in"
		end

	to_real_64: REAL_64
		external
			"built_in"
		end

	to_string: STRING
		do
			create Result.make_from_text (Current)
		end

	as_lower: PRIMITIVE_TEXT
		do
			across 1 |..| count is i loop
				Result := Result + code_at (i - 1).to_character_32.as_lower.to_text
			end
		end

	as_upper: PRIMITIVE_TEXT
		do
			across 1 |..| count is i loop
				Result := Result + code_at (i - 1).to_character_32.as_upper.to_text
			end
		end

	without_leading_blanks: PRIMITIVE_TEXT
		do
			from
				Result := Current
			until
				not Result.code_at (0).to_character_32.is_space
			loop
				Result := Result.slice (1, count)
			end
		end

	without_trailing_blanks: PRIMITIVE_TEXT
		do
			from
				Result := Current
			until
				not Result.code_at (Result.count - 1).to_character_32.is_space
			loop
				Result := Result.slice (0, Result.count - 1)
			end
		end

	trimmed: PRIMITIVE_TEXT
		do
			Result := without_leading_blanks.without_trailing_blanks
		end

feature -- Search

	position (part: PRIMITIVE_TEXT; start: INTEGER): INTEGER
			-- The first index of `part` from `start` on, or -1.
		do
			from
				Result := start
			until
				Result + part.count > count or else slice (Result, Result + part.count) = part
			loop
				Result := Result + 1
			end
			if Result + part.count > count then
				Result := -1
			end
		end

	is_digits: BOOLEAN
		do
			Result := count > 0
			across 1 |..| count is i loop
				Result := Result and code_at (i - 1).to_character_32.is_digit
			end
		end

	unsigned: PRIMITIVE_TEXT
		do
			Result := trimmed
			if Result.code_at (0) = ('-').natural_32_code or Result.code_at (0) = ('+').natural_32_code then
				Result := Result.slice (1, count)
			end
		end

end
