note
	description: "The console. It uses no field, so writing leaves no trace in the program's state."

class
	STD_FILES

inherit
	PLAIN_TEXT_FILE
		redefine
			write, flush, read_line, read_character, read_integer, read_stream, last_string, last_character, last_integer, is_open_read, is_open_write, end_of_file, path_text
		end

feature -- Access

	frozen input, frozen output, frozen error, frozen standard_default: STD_FILES
		do
			Result := Current
		end

	is_open_read: BOOLEAN
		do
			Result := True
		end

	is_open_write: BOOLEAN
		do
			Result := True
		end

	end_of_file: BOOLEAN
		external
			"absent"
		end

feature -- Output

	flush, set_output_default, set_error_default
		do
		end

feature -- Input

	next_line
		do
			{PRIMITIVES}.next_line.do_nothing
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

	read_line
		do
			last_string.copy ({PRIMITIVES}.next_line.to_string)
		end

	read_character
		do
			character_cell.put ({PRIMITIVES}.next_character)
		end

	read_integer
		do
			integer_cell.put ({PRIMITIVES}.next_line_as_integer)
		end

	read_stream (n: INTEGER)
		external
			"absent"
		end

	last_string: STRING
			-- Each `read_line` overwrites this one object.
		once
			create Result.make_empty
		end

	last_character: CHARACTER
		do
			Result := character_cell.item
		end

	last_integer: INTEGER
		do
			Result := integer_cell.item
		end

feature {NONE} -- What each region has read last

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

feature {NONE} -- Implementation

	write (text: PRIMITIVE_TEXT)
		require else
			True
		do
			{PRIMITIVES}.output (text)
		end

	path_text: PRIMITIVE_TEXT
		external
			"the console as a file with a name"
		end

end
