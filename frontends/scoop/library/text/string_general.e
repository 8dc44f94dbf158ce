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

	prepend_character, precede (c: CHARACTER_32)
		do
			text := c.to_text + text
		end

	prepend_integer (n: INTEGER)
		do
			text := n.to_text + text
		end

	insert_character (c: CHARACTER_32; i: INTEGER)
		require
			valid_insertion_index: 1 <= i and i <= count + 1
		do
			splice (c.to_text, i, i - 1)
		end

	append, append_string_general (other: READABLE_STRING_GENERAL)
		require
			compatible_strings: can_hold (other)
		do
			text := text + other.text
		end

	append_code (c: NATURAL_32)
		require
			valid_code: valid_code (c)
		do
			extend (c.to_character_32)
		end

	append_substring, append_substring_general (other: READABLE_STRING_GENERAL; first, last: INTEGER)
		require
			valid_range: 1 <= first and first <= last + 1 and last <= other.count
		do
			append (other.substring (first, last))
		end

	prepend, prepend_string_general (other: READABLE_STRING_GENERAL)
		require
			compatible_strings: can_hold (other)
		do
			text := other.text + text
		end

	prepend_string (other: detachable READABLE_STRING_GENERAL)
		do
			if other /= Void then
				prepend (other)
			end
		end

	prepend_substring (other: READABLE_STRING_GENERAL; first, last: INTEGER)
		require
			valid_range: 1 <= first and first <= last + 1 and last <= other.count
		do
			prepend (other.substring (first, last))
		end

	prepend_boolean (b: BOOLEAN)
		do
			text := b.to_text + text
		end

	insert_string (other: READABLE_STRING_GENERAL; i: INTEGER)
		require
			valid_insertion_index: 1 <= i and i <= count + 1
			compatible_strings: can_hold (other)
		do
			splice (other.text, i, i - 1)
		end

feature -- Replacement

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

	put_code (c: NATURAL_32; i: INTEGER)
		require
			valid_code: valid_code (c)
			valid_index: valid_index (i)
		do
			splice (c.to_character_32.to_text, i, i)
		end

	mirror
		do
			text := mirrored.text
		end

	fill_with (c: CHARACTER_32)
		do
			make_filled (c, count)
		end

	set (other: READABLE_STRING_GENERAL; first, last: INTEGER)
		do
			text := other.substring (first, last).text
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

	left_adjust
		do
			text := text.without_leading_blanks
		end

	right_adjust
		do
			text := text.without_trailing_blanks
		end

	prune (c: CHARACTER_32)
		do
			if has (c) then
				remove (index_of (c, 1))
			end
		end

	prune_all (c: CHARACTER_32)
		do
			from
			until
				not has (c)
			loop
				prune (c)
			end
		end

	prune_all_leading (c: CHARACTER_32)
		do
			from
			until
				is_empty or else item (1) /= c
			loop
				remove_head (1)
			end
		end

	prune_all_trailing (c: CHARACTER_32)
		do
			from
			until
				is_empty or else item (count) /= c
			loop
				remove_tail (1)
			end
		end

	adjust
		do
			left_adjust
			right_adjust
		end

feature -- Resizing

	resize (n: INTEGER)
		require
			new_size_large_enough: n >= count
		do
		end

	grow (n: INTEGER)
		do
		end

	trim, adapt_size
		do
		end

feature {NONE} -- Implementation

	splice (part: PRIMITIVE_TEXT; first, last: INTEGER)
		do
			text := text.slice (0, first - 1) + part + text.slice (last, count)
		end

end
