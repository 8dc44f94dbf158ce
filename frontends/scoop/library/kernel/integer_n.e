note
	description: "The template of the integer and natural classes. Arithmetic wraps around."

expanded class
	SIZED

inherit
	COMPARABLE
		redefine
			is_less_equal, is_greater, is_greater_equal, is_equal, min, max, out
		end

	NUMERIC
		rename
			quotient as integer_quotient alias "//"
		end

	HASHABLE

feature -- Access

	item, min_value, max_value, abs: SIZED
		external
			"built_in"
		end

	one: SIZED
		do
			Result := 1
		end

	zero: SIZED
		do
		end

	sign: INTEGER
		do
			Result := three_way_comparison (0)
		end

	hash_code: INTEGER
		do
			Result := as_integer_32 & 0x7FFFFFFF
		end

	divisible (other: SIZED): BOOLEAN
		do
			Result := other /= 0
		end

	exponentiable (other: NUMERIC): BOOLEAN
		do
			Result := True
		end

feature -- Comparison

	is_less alias "<", is_less_equal alias "<=", is_equal (other: SIZED): BOOLEAN
		external
			"built_in"
		end

	is_greater alias ">", is_greater_equal alias ">=" (other: SIZED): BOOLEAN
		external
			"built_in"
		end

	min, max (other: SIZED): SIZED
		external
			"built_in"
		end

feature -- Arithmetic

	plus alias "+", minus alias "-", product alias "*" (other: SIZED): SIZED
		external
			"built_in"
		end

	integer_quotient alias "//", integer_remainder alias "\\" (other: SIZED): SIZED
		external
			"built_in"
		end

	identity alias "+", opposite alias "-": SIZED
		external
			"built_in"
		end

	quotient alias "/" (other: SIZED): REAL_64
		external
			"built_in"
		end

	power alias "^" (other: REAL_64): REAL_64
		external
			"built_in"
		end

	interval alias "|..|" (other: INTEGER): INTEGER_INTERVAL
		do
			create Result.make (to_integer_32, other)
		end

feature -- Bits

	bit_and alias "&" alias "⊗", bit_or alias "|" alias "⦶", bit_xor alias "⊕" (other: SIZED): SIZED
		external
			"built_in"
		end

	bit_not alias "⊝": SIZED
		external
			"built_in"
		end

	bit_shift_left alias "|<<" alias "⧀", bit_shift_right alias "|>>" alias "⧁" (n: INTEGER): SIZED
		external
			"built_in"
		end

	bit_shift (n: INTEGER): SIZED
		do
			if n > 0 then
				Result := bit_shift_right (n)
			else
				Result := bit_shift_left (-n)
			end
		end

	bit_test (n: INTEGER): BOOLEAN
		do
			Result := bit_and (one |<< n) /= 0
		end

	set_bit (b: BOOLEAN; n: INTEGER): SIZED
		do
			if b then
				Result := bit_or (one |<< n)
			else
				Result := bit_and ((one |<< n).bit_not)
			end
		end

	set_bit_with_mask (b: BOOLEAN; mask: SIZED): SIZED
		do
			Result := (if b then bit_or (mask) else bit_and (mask.bit_not) end)
		end

feature -- Conversion

	to_integer_8, as_integer_8: INTEGER_8
		external
			"built_in"
		end

	to_integer_16, as_integer_16: INTEGER_16
		external
			"built_in"
		end

	to_integer, to_integer_32, as_integer_32: INTEGER_32
		external
			"built_in"
		end

	to_integer_64, as_integer_64: INTEGER_64
		external
			"built_in"
		end

	to_natural_8, as_natural_8: NATURAL_8
		external
			"built_in"
		end

	to_natural_16, as_natural_16: NATURAL_16
		external
			"built_in"
		end

	to_natural_32, as_natural_32: NATURAL_32
		external
			"built_in"
		end

	to_natural_64, as_natural_64: NATURAL_64
		external
			"built_in"
		end

	to_real, to_real_32: REAL_32
		external
			"built_in"
		end

	to_double, to_real_64: REAL_64
		external
			"built_in"
		end

	to_character, to_character_8: CHARACTER_8
		external
			"built_in"
		end

	to_character_32: CHARACTER_32
		external
			"built_in"
		end

	to_boolean: BOOLEAN
		external
			"built_in"
		end

	out: STRING
		external
			"built_in"
		end

	is_valid_character_8_code, is_valid_character_code: BOOLEAN
		do
			Result := Current >= 0 and as_natural_64 <= 255
		end

	is_valid_character_32_code: BOOLEAN
		do
			Result := Current >= 0 and as_natural_64 <= 0xFFFFFFFF
		end

	to_hex_character: CHARACTER
		require
			in_bounds: Current >= 0 and Current <= 15
		do
			Result := ("0123456789ABCDEF") [to_integer_32 + 1]
		end

	to_hex_string: STRING
		local
			mask: SIZED
		do
			create Result.make_empty
			from
				mask := 15
			until
				mask = 0
			loop
				Result.prepend_character ((bit_shift_right (4 * Result.count) & 15).to_hex_character)
				mask := mask |<< 4
			end
		end

feature {NONE} -- Implementation

	to_text: PRIMITIVE_TEXT
		external
			"built_in"
		end

end
