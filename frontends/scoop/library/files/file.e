note
	description: "Files that are read or written from start to end."

deferred class
	FILE

feature -- Initialization

	make, make_with_name (a_name: READABLE_STRING_GENERAL)
		require
			fn_not_empty: not a_name.is_empty
		do
			own_path := {PRIMITIVES}.text_of (a_name)
			create string_read.make_empty
		end

	make_with_path (a_path: PATH)
		do
			make (a_path.name)
		end

	make_open_read (a_name: READABLE_STRING_GENERAL)
		do
			make (a_name)
			open_read
		end

	make_open_write (a_name: READABLE_STRING_GENERAL)
		do
			make (a_name)
			open_write
		end

	make_open_append (a_name: READABLE_STRING_GENERAL)
		do
			make (a_name)
			open_append
		end

	make_create_read_write (a_name: READABLE_STRING_GENERAL)
		do
			make (a_name)
			create_read_write
		end

feature -- Access

	name: STRING
		do
			Result := path_text.to_string
		end

	path: PATH
		do
			create Result.make_from_string ({PRIMITIVES}.string_32_of (path_text))
		end

	count: INTEGER
		do
			Result := files.content (path_text).count
		end

feature -- Status

	exists: BOOLEAN
		do
			Result := files.exists (path_text)
		end

	is_readable, is_writable, is_plain: BOOLEAN
		require
			file_exists: exists
		do
			Result := True
		end

	is_empty: BOOLEAN
		do
			Result := count = 0
		end

	is_open_read: BOOLEAN
		do
			Result := reads
		end

	is_open_write: BOOLEAN
		do
			Result := writes
		end

	is_closed: BOOLEAN
		do
			Result := not is_open_read and not is_open_write
		end

	extendible: BOOLEAN
		do
			Result := is_open_write
		end

	end_of_file: BOOLEAN
		require
			opened: not is_closed
		do
			Result := has_hit_end
		end

	after, exhausted, off: BOOLEAN
		do
			Result := is_closed or else end_of_file
		end

	readable, file_readable: BOOLEAN
		do
			Result := is_open_read and then not end_of_file
		end

feature -- Opening and closing

	open_read
		do
			open (False, False)
			buffer := files.content (path_text)
		end

	open_write
		do
			open (True, False)
		end

	open_append
		do
			open (True, True)
		end

	create_read_write
		do
			open_write
			reads := True
		end

	flush
		require
			is_open: not is_closed
		do
			if writes then
				files.append (path_text, buffer)
				buffer := buffer.slice (0, 0)
			end
		end

	close
		require
			medium_is_open: not is_closed
		do
			flush
			files.close (path_text, writes)
			reads := False
			writes := False
			has_hit_end := False
			buffer := buffer.slice (0, 0)
		end

	delete
		require
			exists: exists
		do
			if not files.deletes (path_text) then
				{PRIMITIVES}.raise
			end
		end

feature -- Output

	put_string, putstring, put_string_32 (s: READABLE_STRING_GENERAL)
		do
			write ({PRIMITIVES}.text_of (s))
		end

	put_character, putchar (c: CHARACTER_32)
		do
			write (c.to_text)
		end

	put_new_line, new_line
		do
			write (('%N').to_text)
		end

feature -- Input

	read_line
		local
			length: INTEGER
		do
			length := buffer.position (('%N').to_text, 0)
			read_stream (if length < 0 then buffer.count + 1 else length + 1 end)
			if length >= 0 then
				last_string.remove_tail (1)
			end
		end

	read_stream (n: INTEGER)
		do
			last_string.copy (taken (n).to_string)
		end

	read_character
		do
			character_read := taken (1).code_at (0).to_character_8
			if has_hit_end then
				character_read := '%/255/'
			end
		end

	readline
		do
			read_line
		end

	readchar
		do
			read_character
		end

	last_string: STRING
			-- Each read overwrites this one object.
		do
			Result := string_read
		end

	last_character: CHARACTER
		do
			Result := character_read
		end

	laststring: STRING
		do
			Result := last_string
		end

	lastchar: CHARACTER
		do
			Result := last_character
		end

feature {NONE} -- Implementation

	own_path: PRIMITIVE_TEXT

	path_text: PRIMITIVE_TEXT
		do
			Result := own_path
		end

	reads, writes, has_hit_end: BOOLEAN

	buffer: PRIMITIVE_TEXT
			-- What is left to read, or what has been written and not flushed.

	string_read: STRING

	character_read: CHARACTER

	frozen files: separate FILE_SYSTEM
		once ("PROCESS")
			create <NONE> Result
		end

	open (for_writing, appends: BOOLEAN)
		require
			is_closed: is_closed
		do
			if not files.opens (path_text, for_writing, appends) then
				{PRIMITIVES}.raise
			end
			writes := for_writing
			reads := not writes
		end

	write (text: PRIMITIVE_TEXT)
		require
			extendible: extendible
		do
			buffer := buffer + text
		end

	taken (n: INTEGER): PRIMITIVE_TEXT
		require
			is_readable: file_readable
		do
			if writes then
				refuse_position
			end
			Result := buffer.slice (0, n)
			has_hit_end := n > buffer.count
			buffer := buffer.slice (n, buffer.count)
		end

	refuse_position
		external
			"a read from a file that is open for writing too"
		end

end
