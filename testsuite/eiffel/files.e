-- Files are in memory, and all regions see the same ones.
-- run:
-- out: False [  1,234] 2.50
-- out: 42
-- check: => safe
-- says: No file that the program names exists
-- check: -D waits=False => unknown
-- says: in use twice at once
-- check: -D name=other.txt => exception
class APP create make feature
	waits: BOOLEAN = True
	name: STRING = "report.txt"

	make
		local
			clerk: separate CLERK
			file: PLAIN_TEXT_FILE
		do
			create file.make_create_read_write ("report.txt")
			file.put_boolean ((create {RAW_FILE}.make_with_name ("absent.txt")).exists)
			file.close
			create clerk
			separate clerk as it do
				it.write
				if waits then check it.is_done end end
			end
			create file.make_open_read (name)
			file.read_line; io.put_string (file.last_string); io.put_new_line
			if waits then file.read_integer; print (file.last_integer) end
			file.close
		end
end

class CLERK feature
	is_done: BOOLEAN

	write
		local
			file: PLAIN_TEXT_FILE
			whole: FORMAT_INTEGER
		do
			create whole.make (7); whole.comma_separate
			create file.make_open_append ("./report.txt")
			file.put_string (" [" + whole.formatted (1234) + "] " + (create {FORMAT_DOUBLE}.make (3, 2)).formatted (2.5))
			file.put_string ("%N42%N")
			file.close
			is_done := True
		end
end
