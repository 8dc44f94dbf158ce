note
	description: "Strings that can be read. A string is one immutable text, which commands replace."

deferred class
	READABLE_STRING_GENERAL

inherit
	COMPARABLE
		redefine
			is_equal, out
		end

	HASHABLE

convert
	to_string_32: {READABLE_STRING_32, STRING_32}

feature {NONE} -- Initialization

	make (n: INTEGER)
		require
			non_negative_size: n >= 0
		do
			make_empty
		end

	make_empty
		do
			text := text.slice (0, 0)
		end

	make_filled (c: CHARACTER_32; n: INTEGER)
		require
			valid_count: n >= 0
		do
			from
				make_empty
			until
				count = n
			loop
				text := text + c.to_text
			end
		end

	make_from_separate (other: separate READABLE_STRING_GENERAL)
		do
			text := other.text
		end

	make_from_text (a_text: PRIMITIVE_TEXT)
		do
			text := a_text
		end

	make_from_string, make_from_string_general (other: READABLE_STRING_GENERAL)
		require
			compatible_strings: can_hold (other)
		do
			text := other.text
		end

feature -- Access

	code (i: INTEGER): NATURAL_32
		require
			valid_index: valid_index (i)
		do
			Result := text.code_at (i - 1)
		end

	index_of (c: CHARACTER_32; start: INTEGER): INTEGER
		require
			valid_start: start >= 1 and start <= count + 1
		do
			Result := text.position (c.to_text, start - 1) + 1
		end

	last_index_of (c: CHARACTER_32; start: INTEGER): INTEGER
		require
			valid_start: valid_index (start)
		do
			from
				Result := start
			until
				Result = 0 or else code (Result) = c.natural_32_code
			loop
				Result := Result - 1
			end
		end

	substring_index (other: READABLE_STRING_GENERAL; start: INTEGER): INTEGER
		require
			valid_start: start >= 1 and start <= count + 1
		do
			Result := text.position (other.text, start - 1) + 1
		end

	occurrences (c: CHARACTER_32): INTEGER
		do
			across 1 |..| count is i loop
				Result := Result + (code (i) = c.natural_32_code).to_integer
			end
		end

	item_code (i: INTEGER): INTEGER
		do
			Result := code (i).as_integer_32
		end

	count: INTEGER
		do
			Result := text.count
		end

	item alias "[]" (i: INTEGER): CHARACTER_32
		do
			Result := code (i).to_character_32
		end

	hash_code: INTEGER
		do
			Result := hash_of (text)
		end

	case_insensitive_hash_code: INTEGER
		do
			Result := hash_of (text.as_lower)
		end

	index_of_code (c: NATURAL_32; start: INTEGER): INTEGER
		do
			Result := index_of (c.to_character_32, start)
		end

	substring_index_in_bounds (other: READABLE_STRING_GENERAL; first, last: INTEGER): INTEGER
		require
			other_notempty: not other.is_empty
			valid_range: 1 <= first and first <= last and last <= count
		do
			Result := text.slice (0, last).position (other.text, first - 1) + 1
		end

feature -- Status

	is_empty: BOOLEAN
		do
			Result := count = 0
		end

	valid_index (i: INTEGER): BOOLEAN
		do
			Result := 1 <= i and i <= count
		end

	has (c: CHARACTER_32): BOOLEAN
		do
			Result := index_of (c, 1) > 0
		end

	has_substring (other: READABLE_STRING_GENERAL): BOOLEAN
		do
			Result := substring_index (other, 1) > 0
		end

	starts_with, starts_with_general (other: READABLE_STRING_GENERAL): BOOLEAN
		do
			Result := text.slice (0, other.count) = other.text
		end

	ends_with, ends_with_general (other: READABLE_STRING_GENERAL): BOOLEAN
		do
			Result := text.slice (count - other.count, count) = other.text
		end

	is_whitespace: BOOLEAN
		do
			Result := text.without_leading_blanks.count = 0
		end

	is_string_8: BOOLEAN
		deferred
		end

	is_string_32: BOOLEAN
		do
			Result := not is_string_8
		end

	is_immutable: BOOLEAN
		do
			Result := not attached {STRING_GENERAL} Current
		end

	valid_code (c: NATURAL_32): BOOLEAN
		do
			Result := is_string_32 or c <= 255
		end

	has_code (c: NATURAL_32): BOOLEAN
		do
			Result := has (c.to_character_32)
		end

	is_number_sequence: BOOLEAN
		do
			Result := numeral.is_integral
		end

	is_integer_8: BOOLEAN
		do
			Result := numeral.is_within ({INTEGER_8}.min_value, {INTEGER_8}.max_value.as_natural_64)
		end

	is_integer_16: BOOLEAN
		do
			Result := numeral.is_within ({INTEGER_16}.min_value, {INTEGER_16}.max_value.as_natural_64)
		end

	is_integer, is_integer_32: BOOLEAN
		do
			Result := numeral.is_within ({INTEGER_32}.min_value, {INTEGER_32}.max_value.as_natural_64)
		end

	is_integer_64: BOOLEAN
		do
			Result := numeral.is_within ({INTEGER_64}.min_value, {INTEGER_64}.max_value.as_natural_64)
		end

	is_natural_8: BOOLEAN
		do
			Result := numeral.is_within (0, {NATURAL_8}.max_value.as_natural_64)
		end

	is_natural_16: BOOLEAN
		do
			Result := numeral.is_within (0, {NATURAL_16}.max_value.as_natural_64)
		end

	is_natural, is_natural_32: BOOLEAN
		do
			Result := numeral.is_within (0, {NATURAL_32}.max_value.as_natural_64)
		end

	is_natural_64: BOOLEAN
		do
			Result := numeral.is_within (0, {NATURAL_64}.max_value.as_natural_64)
		end

	is_real, is_double, is_real_32, is_real_64, is_real_sequence: BOOLEAN
		do
			Result := numeral.is_real
		end

	is_boolean: BOOLEAN
		do
			Result := is_case_insensitive_equal ("true") or is_case_insensitive_equal ("false")
		end

	is_valid_as_string_8: BOOLEAN
		do
			Result := is_string_8 or else narrow_text = text
		end

feature -- Comparison

	is_equal (other: like Current): BOOLEAN
		do
			Result := text = other.text
		end

	is_less alias "<" (other: like Current): BOOLEAN
		do
			Result := text < other.text
		end

	same_string, same_string_general (other: READABLE_STRING_GENERAL): BOOLEAN
		do
			Result := text = other.text
		end

	is_case_insensitive_equal, is_case_insensitive_equal_general (other: READABLE_STRING_GENERAL): BOOLEAN
		do
			Result := text.as_lower = other.text.as_lower
		end

feature -- New strings

	as_lower: like Current
		do
			create Result.make_from_text (text.as_lower)
		end

	as_upper: like Current
		do
			create Result.make_from_text (text.as_upper)
		end

	frozen plus alias "+" (other: READABLE_STRING_GENERAL): like Current
		require
			compatible_strings: can_hold (other)
		do
			create Result.make_from_text (text + other.text)
		end

	substring (first, last: INTEGER): like Current
		do
			create Result.make_from_text (text.slice (first - 1, if 1 <= first and last <= count then last else 0 end))
		end

	head (n: INTEGER): like Current
		require
			non_negative_argument: n >= 0
		do
			Result := substring (1, n.min (count))
		end

	tail (n: INTEGER): like Current
		require
			non_negative_argument: n >= 0
		do
			Result := substring (count - n.min (count) + 1, count)
		end

	mirrored: like Current
		local
			reverse: PRIMITIVE_TEXT
		do
			across 1 |..| count is i loop
				reverse := text.slice (i - 1, i) + reverse
			end
			create Result.make_from_text (reverse)
		end

	split (separator: CHARACTER_32): LIST [like Current]
		local
			first, next: INTEGER
		do
			create {ARRAYED_LIST [like Current]} Result.make (count + 1)
			from
				first := 1
			until
				first > count + 1
			loop
				next := index_of (separator, first)
				if next = 0 then
					next := count + 1
				end
				Result.extend (substring (first, next - 1))
				first := next + 1
			end
		end

feature -- Conversion

	frozen to_string_32, frozen as_string_32: STRING_32
		do
			if attached {STRING_32} Current as same then
				Result := same
			else
				create Result.make_from_text (text)
			end
		end

	out: STRING
		do
			create Result.make_from_text (narrow_text)
		end

	frozen as_string_8: STRING_8
		do
			if attached {STRING_8} Current as same then
				Result := same
			else
				create Result.make_from_text (narrow_text)
			end
		end

	frozen to_string_8: STRING_8
		require
			is_valid_as_string_8: is_valid_as_string_8
		do
			Result := as_string_8
		end

	to_integer_8: INTEGER_8
		require
			is_integer_8: is_integer_8
		do
			Result := numeral.bits.as_integer_8
		end

	to_integer_16: INTEGER_16
		require
			is_integer_16: is_integer_16
		do
			Result := numeral.bits.as_integer_16
		end

	to_integer, to_integer_32: INTEGER_32
		require
			is_integer: is_integer
		do
			Result := numeral.bits.as_integer_32
		end

	to_integer_64: INTEGER_64
		require
			is_integer_64: is_integer_64
		do
			Result := numeral.bits.as_integer_64
		end

	to_natural_8: NATURAL_8
		require
			is_natural_8: is_natural_8
		do
			Result := numeral.bits.as_natural_8
		end

	to_natural_16: NATURAL_16
		require
			is_natural_16: is_natural_16
		do
			Result := numeral.bits.as_natural_16
		end

	to_natural, to_natural_32: NATURAL_32
		require
			is_natural: is_natural
		do
			Result := numeral.bits.as_natural_32
		end

	to_natural_64: NATURAL_64
		require
			is_natural_64: is_natural_64
		do
			Result := numeral.bits.as_natural_64
		end

	to_real, to_real_32: REAL_32
		do
			Result := to_double.truncated_to_real
		end

	to_double, to_real_64: REAL_64
		require
			represents_a_double: is_double
		do
			Result := numeral.real
		end

	to_boolean: BOOLEAN
		require
			is_boolean: is_boolean
		do
			Result := count = 4
		end

feature {NONE} -- Implementation

	text: PRIMITIVE_TEXT

	numeral: NUMERAL
		do
			create Result.make (text)
		end

	can_hold (other: READABLE_STRING_GENERAL): BOOLEAN
		do
			Result := other /= Void and then (is_string_32 or else other.is_valid_as_string_8)
		end

	hash_of (t: PRIMITIVE_TEXT): INTEGER
		local
			i: INTEGER
		do
			from
			until
				i = t.count
			loop
				Result := ((Result \\ 8388593) |<< 8) + t.code_at (i).as_integer_32
				i := i + 1
			end
		end

	narrow_text: PRIMITIVE_TEXT
			-- With null for each character that needs over 8 bits.
		local
			i: INTEGER
		do
			if is_string_8 then
				Result := text
			else
				from
				until
					i = count
				loop
					Result := Result + (if text.code_at (i) > 255 then ('%U').to_text else text.slice (i, i + 1) end)
					i := i + 1
				end
			end
		end

end
