note
	description: "Files of bytes."

class
	RAW_FILE

inherit
	FILE

create
	make, make_with_name, make_with_path, make_open_read, make_open_write, make_open_append, make_create_read_write

end
