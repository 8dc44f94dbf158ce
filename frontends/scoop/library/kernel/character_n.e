note
	description: "The template of the character classes. Case and classes are those of ASCII."

expanded class
	SIZED

inherit
	COMPARABLE
		redefine
			is_less_equal, is_greater, is_greater_equal, is_equal, out
		end

	HASHABLE

feature -- Comparison

	is_less alias "<", is_less_equal alias "<=", is_equal (other: SIZED): BOOLEAN
		external
			"built_in"
		end

	is_greater alias ">", is_greater_equal alias ">=" (other: SIZED): BOOLEAN
		external
			"built_in"
		end

feature -- Status

	is_digit: BOOLEAN
		do
			Result := Current >= '0' and Current <= '9'
		end

	is_lower: BOOLEAN
		do
			Result := Current >= 'a' and Current <= 'z'
		end

	is_upper: BOOLEAN
		do
			Result := Current >= 'A' and Current <= 'Z'
		end

	is_alpha: BOOLEAN
		do
			Result := is_lower or is_upper
		end

	is_alpha_numeric: BOOLEAN
		do
			Result := is_alpha or is_digit
		end

	is_space: BOOLEAN
		do
			Result := code = 32 or code >= 9 and code <= 13
		end

feature -- Conversion

	item: SIZED
		external
			"built_in"
		end

	code, hash_code: INTEGER
		external
			"built_in"
		end

	natural_32_code: NATURAL_32
		external
			"built_in"
		end

	to_character_8: CHARACTER_8
		external
			"built_in"
		end

	to_character_32: CHARACTER_32
		external
			"built_in"
		end

	shifted alias "+" (distance: INTEGER): SIZED
		do
			Result := (code + distance).to_character_N
		end

	shifted_back alias "-" (distance: INTEGER): SIZED
		do
			Result := shifted (-distance)
		end

	difference alias "|-|" (other: SIZED): INTEGER
		do
			Result := code - other.code
		end

	next: SIZED
		do
			Result := shifted (1)
		end

	previous: SIZED
		do
			Result := shifted (-1)
		end

	as_lower, lower: SIZED
		do
			Result := shifted (32 * is_upper.to_integer)
		end

	as_upper, upper: SIZED
		do
			Result := shifted (-32 * is_lower.to_integer)
		end

	out: STRING
		external
			"built_in"
		end

feature {NONE} -- Implementation

	to_text: PRIMITIVE_TEXT
		external
			"built_in"
		end

end
