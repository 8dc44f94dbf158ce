note
	description: "The template of the character classes. Case and classes are known only for ASCII."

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

	is_alpha: BOOLEAN
		do
			Result := is_lower or is_upper
		end

	is_alpha_numeric: BOOLEAN
		do
			Result := is_alpha or is_digit
		end

	is_digit: BOOLEAN
		do
			Result := is_between ('0', '9')
		end

	is_lower: BOOLEAN
		do
			Result := is_between ('a', 'z')
		end

	is_upper: BOOLEAN
		do
			Result := is_between ('A', 'Z')
		end

	is_space: BOOLEAN
		do
			Result := is_between ('%T', '%R') or code = 32
		end

	is_hexa_digit: BOOLEAN
		do
			Result := is_digit or as_lower.is_between ('a', 'f')
		end

	is_printable: BOOLEAN
		do
			Result := is_between (' ', '~')
		end

	is_control: BOOLEAN
		do
			Result := not is_printable and code < 128
		end

	is_character_8: BOOLEAN
		do
			Result := natural_32_code <= 255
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

	min_value: INTEGER = 0

	max_value: like greatest_N
		do
			Result := greatest_N
		end

	max_ascii_value: INTEGER = 127

feature {NONE} -- Implementation

	to_text: PRIMITIVE_TEXT
		external
			"built_in"
		end

	greatest_8: INTEGER = 255

	greatest_32: NATURAL_32 = 0xFFFFFFFF

	is_between (first, last: SIZED): BOOLEAN
		do
			if natural_32_code > 127 and greatest_N > 255 then
				refuse_unicode
			end
			Result := first <= Current and Current <= last
		end

	refuse_unicode
		external
			"the case or class of a character beyond ASCII"
		end

end
