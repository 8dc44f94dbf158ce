note
	description: "Strings that can be changed."

deferred class
	STRING_GENERAL

inherit
	READABLE_STRING_GENERAL
		export
			{ANY} make, make_empty, make_filled, make_from_string
		end

feature -- Extension

	append, append_string_general (other: READABLE_STRING_GENERAL)
		do
			text := text + other.text
		end

	append_string (other: detachable READABLE_STRING_GENERAL)
		do
			if other /= Void then
				append (other)
			end
		end

	append_character, extend (c: CHARACTER_32)
		do
			text := text + c.to_text
		end

	append_code (c: NATURAL_32)
		do
			extend (c.to_character_32)
		end

	append_integer, append_integer_8, append_integer_16, append_integer_64 (n: INTEGER_64)
		do
			text := text + n.to_text
		end

	append_natural_8, append_natural_16, append_natural_32, append_natural_64 (n: NATURAL_64)
		do
			text := text + n.to_text
		end

	append_real (r: REAL_32)
		do
			text := text + r.to_text
		end

	append_double (r: REAL_64)
		do
			text := text + r.to_text
		end

	append_boolean (b: BOOLEAN)
		do
			text := text + b.to_text
		end

	prepend, prepend_string, prepend_string_general (other: READABLE_STRING_GENERAL)
		do
			text := other.text + text
		end

	prepend_character, precede (c: CHARACTER_32)
		do
			text := c.to_text + text
		end

	prepend_integer (n: INTEGER)
		do
			text := n.to_text + text
		end

	insert_string (other: READABLE_STRING_GENERAL; i: INTEGER)
		require
			valid_insertion_index: 1 <= i and i <= count + 1
		do
			splice (other.text, i, i - 1)
		end

	insert_character (c: CHARACTER_32; i: INTEGER)
		require
			valid_insertion_index: 1 <= i and i <= count + 1
		do
			splice (c.to_text, i, i - 1)
		end

	append_substring (other: READABLE_STRING_GENERAL; first, last: INTEGER)
		do
			text := text + other.text.slice (first - 1, last)
		end

feature -- Replacement

	put_code (c: NATURAL_32; i: INTEGER)
		require
			valid_index: valid_index (i)
		do
			splice (c.to_character_32.to_text, i, i)
		end

	replace_substring (other: READABLE_STRING_GENERAL; first, last: INTEGER)
		require
			valid_range: 1 <= first and first <= last + 1 and last <= count
		do
			splice (other.text, first, last)
		end

	replace_substring_all (original, new: READABLE_STRING_GENERAL)
		require
			original_not_empty: not original.is_empty
		local
			i: INTEGER
		do
			from
				i := substring_index (original, 1)
			until
				i = 0
			loop
				splice (new.text, i, i + original.count - 1)
				i := substring_index (original, i + new.count)
			end
		end

	to_lower
		do
			text := text.as_lower
		end

	to_upper
		do
			text := text.as_upper
		end

	mirror
		local
			original: PRIMITIVE_TEXT
		do
			original := text
			make_empty
			across 1 |..| original.count is i loop
				text := original.slice (i - 1, i) + text
			end
		end

	multiply (n: INTEGER)
		require
			meaningful_multiplier: n >= 1
		local
			original: PRIMITIVE_TEXT
		do
			original := text
			across 2 |..| n is i loop
				text := text + original
			end
		end

feature -- Removal

	wipe_out, clear_all
		do
			make_empty
		end

	remove (i: INTEGER)
		require
			valid_index: valid_index (i)
		do
			remove_substring (i, i)
		end

	remove_substring (first, last: INTEGER)
		require
			valid_range: 1 <= first and first <= last + 1 and last <= count
		do
			splice (text.slice (0, 0), first, last)
		end

	remove_head (n: INTEGER)
		require
			n_non_negative: n >= 0
		do
			text := text.slice (n, count)
		end

	remove_tail (n: INTEGER)
		require
			n_non_negative: n >= 0
		do
			text := text.slice (0, count - n)
		end

	keep_head (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			text := text.slice (0, n)
		end

	keep_tail (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			text := text.slice (count - n, count)
		end

	prune_all (c: CHARACTER_32)
		do
			from
			until
				not has (c)
			loop
				remove (index_of (c, 1))
			end
		end

	left_adjust
		do
			text := text.without_leading_blanks
		end

	right_adjust
		do
			text := text.without_trailing_blanks
		end

	adjust
		do
			text := text.trimmed
		end

feature {NONE} -- Implementation

	splice (part: PRIMITIVE_TEXT; first, last: INTEGER)
		do
			text := text.slice (0, first - 1) + part + text.slice (last, count)
		end

end
