note
	description: "Numbers as strings spell them."

class
	NUMERAL

create
	make

feature {NONE} -- Initialization

	make (source: PRIMITIVE_TEXT)
		local
			rest: PRIMITIVE_TEXT
		do
			from
				rest := source
			until
				not rest.has_at (' ', 0)
			loop
				rest := rest.slice (1, rest.count)
			end
			from
			until
				not rest.has_at (' ', rest.count - 1)
			loop
				rest := rest.slice (0, rest.count - 1)
			end
			ends_in_space := source.has_at (' ', source.count - 1)
			is_negative := rest.has_at ('-', 0)
			unsigned := rest.slice ((is_negative or rest.has_at ('+', 0)).to_integer, rest.count)
		end

feature -- Integers

	is_integral: BOOLEAN
		do
			Result := unsigned.count > 0 and unsigned.end_of_digits (0) = unsigned.count
		end

	is_within (least: INTEGER_64; most: NATURAL_64): BOOLEAN
		local
			limit, value, digit: NATURAL_64
		do
			limit := (if is_negative then (-least).as_natural_64 else most end)
			Result := is_integral
			across 0 |..| (unsigned.count - 1) is i loop
				digit := unsigned.code_at (i) - 48
				Result := Result and digit <= limit and then value <= (limit - digit) // 10
				value := 10 * value + digit
			end
		end

	bits: INTEGER_64
		do
			across 0 |..| (unsigned.count - 1) is i loop
				Result := 10 * Result + unsigned.code_at (i) - 48
			end
			Result := (if is_negative then -Result else Result end)
		end

feature -- Reals

	is_real: BOOLEAN
			-- As in EiffelBase, "1e" is one, though "1.0e" and "1e " are not.
		do
			Result := (point > 0 or fraction_end > 1) and
				(exponent_start = fraction_end or exponent_start < unsigned.count or point = fraction_end and not ends_in_space)
			Result := Result and unsigned.end_of_digits (exponent_start) = unsigned.count
		end

	real: REAL_64
			-- It is rounded at each step, as in EiffelBase.
		local
			exponent: REAL_64
		do
			Result := value_of (0, point) + value_of (point + 1, fraction_end) / 10.0 ^ (fraction_end - point - 1).max (0)
			exponent := value_of (exponent_start, unsigned.count)
			Result := Result * 10.0 ^ (if unsigned.has_at ('-', fraction_end + 1) then -exponent else exponent end)
			Result := (if is_negative then -Result else Result end)
		end

feature {NONE} -- Implementation

	is_negative, ends_in_space: BOOLEAN

	unsigned: PRIMITIVE_TEXT

	point: INTEGER
		do
			Result := unsigned.end_of_digits (0)
		end

	fraction_end: INTEGER
		do
			Result := (if unsigned.has_at ('.', point) then unsigned.end_of_digits (point + 1) else point end)
		end

	exponent_start: INTEGER
		do
			Result := fraction_end
			if unsigned.has_at ('e', Result) or unsigned.has_at ('E', Result) then
				Result := Result + 1 + (unsigned.has_at ('-', Result + 1) or unsigned.has_at ('+', Result + 1)).to_integer
			end
		end

	value_of (start, stop: INTEGER): REAL_64
		do
			across start |..| (stop - 1) is i loop
				Result := 10 * Result + (unsigned.code_at (i) - 48)
			end
		end

end
