note
	description: "The template of the floating-point classes."

expanded class
	SIZED

inherit
	COMPARABLE
		redefine
			is_less_equal, is_greater, is_greater_equal, is_equal, min, max, out
		end

	NUMERIC

	HASHABLE

feature -- Access

	item, abs: SIZED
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

	nan: SIZED
		do
			Result := zero / zero
		end

	positive_infinity: SIZED
		do
			Result := one / zero
		end

	negative_infinity: SIZED
		do
			Result := -positive_infinity
		end

	sign: INTEGER
		do
			Result := three_way_comparison (0)
		end

	hash_code: INTEGER
		do
			Result := truncated_to_integer.hash_code
		end

	divisible (other: SIZED): BOOLEAN
		do
			Result := other /= 0
		end

	exponentiable (other: NUMERIC): BOOLEAN
		do
			Result := True
		end

	is_nan: BOOLEAN
		external
			"built_in"
		end

	is_positive_infinity: BOOLEAN
		do
			Result := Current = positive_infinity
		end

	is_negative_infinity: BOOLEAN
		do
			Result := Current = negative_infinity
		end

	max_value: SIZED
		do
			Result := largest_N
		end

	min_value: SIZED
		do
			Result := -largest_N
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

	plus alias "+", minus alias "-", product alias "*", quotient alias "/" (other: SIZED): SIZED
		external
			"built_in"
		end

	identity alias "+", opposite alias "-": SIZED
		external
			"built_in"
		end

	power alias "^" (other: REAL_64): REAL_64
		external
			"built_in"
		end

feature -- Conversion

	truncated_to_integer: INTEGER
		external
			"built_in"
		end

	truncated_to_integer_64: INTEGER_64
		external
			"built_in"
		end

	truncated_to_real: REAL_32
		external
			"built_in"
		end

	to_double: REAL_64
		external
			"built_in"
		end

	floor: INTEGER
		do
			Result := rounded_down.truncated_to_integer
		end

	ceiling: INTEGER
		do
			Result := ceiling_real_N.truncated_to_integer
		end

	rounded: INTEGER
		do
			Result := rounded_real_N.truncated_to_integer
		end

	floor_real_N: SIZED
		do
			Result := rounded_down
		end

	ceiling_real_N: SIZED
		do
			Result := -opposite.rounded_down
		end

	rounded_real_N: SIZED
		do
			Result := (abs + 0.5).rounded_down * sign
		end

	out: STRING
		external
			"built_in"
		end

feature {NONE} -- Implementation

	rounded_down, square_root, exponential, logarithm: SIZED
		external
			"built_in"
		end

	sine, cosine, arc_sine, arc_cosine, arc_tangent: SIZED
		external
			"built_in"
		end

	to_text: PRIMITIVE_TEXT
		external
			"built_in"
		end

	largest_32: REAL_32 = 3.4028234663852886e38

	largest_64: REAL_64 = 1.7976931348623157e308

end
