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

	make_from_string, make_from_string_general (other: READABLE_STRING_GENERAL)
		do
			text := other.text
		end

	make_from_separate (other: separate READABLE_STRING_GENERAL)
		do
			text := other.text
		end

	make_from_text (a_text: PRIMITIVE_TEXT)
		do
			text := a_text
		end

feature -- Access

	count, capacity: INTEGER
		do
			Result := text.count
		end

	code (i: INTEGER): NATURAL_32
		require
			valid_index: valid_index (i)
		do
			Result := text.code_at (i - 1)
		end

	hash_code: INTEGER
		do
			across 1 |..| count is i loop
				Result := ((Result \\ 8388593) |<< 8) + code (i).as_integer_32
			end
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

feature -- Status

	is_empty: BOOLEAN
		do
			Result := count = 0
		end

	is_whitespace: BOOLEAN
		do
			Result := text.trimmed.count = 0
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

	is_integer, is_integer_32: BOOLEAN
		do
			Result := is_integer_64 and text.to_integer_64 = text.to_integer_64.as_integer_32
		end

	is_integer_64: BOOLEAN
		do
			Result := text.unsigned.is_digits and text.to_real_64.abs < 2.0 ^ 63
		end

	is_natural, is_natural_32: BOOLEAN
		do
			Result := is_integer_64 and text.to_integer_64 = text.to_integer_64.as_natural_32
		end

	is_real, is_double, is_real_32, is_real_64: BOOLEAN
		local
			digits: PRIMITIVE_TEXT
			point: INTEGER
		do
			digits := text.unsigned
			point := digits.position (('.').to_text, 0)
			Result := (digits.slice (0, point) + digits.slice (point + 1, count)).is_digits or digits.code_at (0).to_character_32.is_digit and text.to_real_64 /= 0
		end

	is_boolean: BOOLEAN
		do
			Result := text.trimmed.as_lower = ("true").text or text.trimmed.as_lower = ("false").text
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

	frozen plus alias "+" (other: READABLE_STRING_GENERAL): like Current
		do
			create Result.make_from_text (text + other.text)
		end

	substring (first, last: INTEGER): like Current
		do
			create Result.make_empty
			if 1 <= first and last <= count then
				create Result.make_from_text (text.slice (first - 1, last))
			end
		end

	head (n: INTEGER): like Current
		do
			Result := substring (1, n.min (count))
		end

	tail (n: INTEGER): like Current
		do
			Result := substring (count - n.min (count) + 1, count)
		end

	as_lower: like Current
		do
			create Result.make_from_text (text.as_lower)
		end

	as_upper: like Current
		do
			create Result.make_from_text (text.as_upper)
		end

	split (separator: CHARACTER_32): LIST [like Current]
		local
			first, next: INTEGER
		do
			create {ARRAYED_LIST [like Current]} Result.make (0)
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

	out: STRING
		do
			create Result.make_from_text (text)
		end

	frozen to_string_8, frozen as_string_8: STRING_8
		do
			if attached {STRING_8} Current as same then
				Result := same
			else
				create Result.make_from_text (text)
			end
		end

	frozen to_string_32, frozen as_string_32: STRING_32
		do
			if attached {STRING_32} Current as same then
				Result := same
			else
				create Result.make_from_text (text)
			end
		end

	to_integer, to_integer_32: INTEGER
		require
			is_integer: is_integer
		do
			Result := text.to_integer_64.as_integer_32
		end

	to_integer_64: INTEGER_64
		require
			is_integer_64: is_integer_64
		do
			Result := text.to_integer_64
		end

	to_natural, to_natural_32: NATURAL_32
		require
			is_natural: is_natural
		do
			Result := text.to_integer_64.as_natural_32
		end

	to_natural_64: NATURAL_64
		require
			is_natural_64: text.unsigned.is_digits and text.to_real_64 >= 0
		do
			Result := text.to_integer_64.as_natural_64
		end

	to_real, to_real_32: REAL_32
		require
			represents_a_real: is_real
		do
			Result := text.to_real_64.truncated_to_real
		end

	to_double, to_real_64: REAL_64
		require
			represents_a_double: is_double
		do
			Result := text.to_real_64
		end

	to_boolean: BOOLEAN
		require
			is_boolean: is_boolean
		do
			Result := text.trimmed.as_lower = ("true").text
		end

feature {NONE} -- Implementation

	text: PRIMITIVE_TEXT

end
