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
				not Result.is_blank_at (0)
			loop
				Result := Result.slice (1, count)
			end
		end

	without_trailing_blanks: PRIMITIVE_TEXT
		do
			from
				Result := Current
			until
				not Result.is_blank_at (Result.count - 1)
			loop
				Result := Result.slice (0, Result.count - 1)
			end
		end

	to_string: STRING
		do
			Result := {PRIMITIVES}.string_of (Current)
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

	is_blank_at (i: INTEGER): BOOLEAN
		do
			Result := code_at (i).to_character_32.is_space
		end

	has_at (c: CHARACTER; i: INTEGER): BOOLEAN
		do
			Result := code_at (i) = c.natural_32_code
		end

	end_of_digits (start: INTEGER): INTEGER
		do
			from
				Result := start
			until
				code_at (Result) < 48 or code_at (Result) > 57
			loop
				Result := Result + 1
			end
		end

end
