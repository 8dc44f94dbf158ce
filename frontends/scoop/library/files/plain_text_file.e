note
	description: "Files of text."

class
	PLAIN_TEXT_FILE

inherit
	FILE

create
	make, make_with_name, make_with_path, make_open_read, make_open_write, make_open_append, make_create_read_write

feature -- Output

	put_integer, putint, put_integer_8, put_integer_16, put_integer_32, put_integer_64 (n: INTEGER_64)
		do
			write (n.to_text)
		end

	put_natural, put_natural_8, put_natural_16, put_natural_32, put_natural_64 (n: NATURAL_64)
		do
			write (n.to_text)
		end

	put_real, putreal, put_real_32 (r: REAL_32)
		do
			write (r.to_text)
		end

	put_double, putdouble, put_real_64 (r: REAL_64)
		do
			write (r.to_text)
		end

	put_boolean, putbool (b: BOOLEAN)
		do
			write (b.to_text)
		end

feature -- Input

	read_integer
			-- It also takes the character that ends the number.
		local
			rest: PRIMITIVE_TEXT
			length: INTEGER
		do
			rest := buffer.without_leading_blanks
			length := rest.end_of_digits ((rest.has_at ('-', 0) or rest.has_at ('+', 0)).to_integer)
			if not rest.slice (0, length).to_string.is_integer then
				refuse_number
			end
			taken (buffer.count - rest.count + length + 1).do_nothing
			integer_read := rest.slice (0, length).to_string.to_integer
		end

	readint, read_integer_32
		do
			read_integer
		end

	last_integer: INTEGER
		do
			Result := integer_read
		end

	lastint, last_integer_32: INTEGER
		do
			Result := last_integer
		end

feature {NONE} -- Implementation

	integer_read: INTEGER

	refuse_number
		external
			"`read_integer` where a file has no integer"
		end

end
