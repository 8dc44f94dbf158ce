note
	description: "The console. It has no fields, so writing leaves no trace in the program's state."

class
	STD_FILES

feature -- Access

	frozen input, frozen output, frozen error, frozen standard_default: STD_FILES
		do
			Result := Current
		end

feature -- Output

	put_string, putstring, put_string_32 (s: READABLE_STRING_GENERAL)
		do
			{PRIMITIVES}.output (s.text)
		end

	put_character, putchar (c: CHARACTER_32)
		do
			print (c)
		end

	put_integer, putint, put_integer_8, put_integer_16, put_integer_32, put_integer_64 (n: INTEGER_64)
		do
			print (n)
		end

	put_natural, put_natural_8, put_natural_16, put_natural_32, put_natural_64 (n: NATURAL_64)
		do
			print (n)
		end

	put_real, putreal, put_real_32 (r: REAL_32)
		do
			print (r)
		end

	put_double, putdouble, put_real_64 (r: REAL_64)
		do
			print (r)
		end

	put_boolean, putbool (b: BOOLEAN)
		do
			print (b)
		end

	put_new_line, new_line
		do
			print ('%N')
		end

	flush, set_output_default, set_error_default
		do
		end

feature -- Input

	read_line, readline
		do
			string_cell.put ({PRIMITIVES}.next_line)
		end

	next_line
		do
			{PRIMITIVES}.next_line.do_nothing
		end

	read_character, readchar
		do
			character_cell.put ({PRIMITIVES}.next_character)
		end

	read_integer, readint, read_integer_32
		do
			integer_cell.put ({PRIMITIVES}.next_line_as_integer)
		end

	read_integer_64
		do
			integer_64_cell.put ({PRIMITIVES}.next_line_as_integer_64)
		end

	read_natural, read_natural_32
		do
			natural_cell.put ({PRIMITIVES}.next_line_as_natural)
		end

	read_real, readreal, read_double, readdouble, read_real_32, read_real_64
		do
			real_cell.put ({PRIMITIVES}.next_line_as_real)
		end

	frozen last_string, frozen laststring: STRING
		do
			Result := string_cell.item.to_string
		end

	last_character, lastchar: CHARACTER
		do
			Result := character_cell.item
		end

	last_integer, lastint, last_integer_32: INTEGER
		do
			Result := integer_cell.item
		end

	last_integer_64: INTEGER_64
		do
			Result := integer_64_cell.item
		end

	last_natural, last_natural_32: NATURAL
		do
			Result := natural_cell.item
		end

	last_real, lastreal, last_real_32: REAL
		do
			Result := last_double.truncated_to_real
		end

	last_double, lastdouble, last_real_64: REAL_64
		do
			Result := real_cell.item
		end

feature {NONE} -- What each region has read last

	frozen string_cell: CELL [PRIMITIVE_TEXT]
		once
			create Result
		end

	frozen character_cell: CELL [CHARACTER]
		once
			create Result
		end

	frozen integer_cell: CELL [INTEGER]
		once
			create Result
		end

	frozen integer_64_cell: CELL [INTEGER_64]
		once
			create Result
		end

	frozen natural_cell: CELL [NATURAL]
		once
			create Result
		end

	frozen real_cell: CELL [REAL_64]
		once
			create Result
		end

end
