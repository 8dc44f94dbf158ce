note
	description: "What is known of one path."

class
	FILE_ENTRY

create
	make

feature {NONE} -- Initialization

	make (a_path, state: PRIMITIVE_TEXT; a_next: like next)
			-- `state` is from `PRIMITIVES.file_at_start`.
		do
			path := a_path
			next := a_next
			is_known := state.count > 0
			is_there := state.has_at ('+', 0)
			is_in_folder := not state.has_at ('!', 0)
			stored := state.slice (1, state.count)
		end

feature -- Access

	path: PRIMITIVE_TEXT

	next: detachable FILE_ENTRY

	readers, writers: INTEGER

	appends: BOOLEAN
			-- Do all writers only append?

	exists: BOOLEAN
		do
			if not is_known then
				refuse_path
			end
			Result := is_there
		end

	has_folder: BOOLEAN
		do
			if not is_known and path.position (('/').to_text, 0) >= 0 then
				refuse_path
			end
			Result := is_in_folder
		end

	content: PRIMITIVE_TEXT
		do
			if exists then
				Result := stored
			end
		end

feature -- Element change

	open (writes, only_appends: BOOLEAN)
		do
			if writes and not only_appends then
				delete
			end
			is_there := True
			appends := only_appends
			writers := writers + writes.to_integer
			readers := readers + (not writes).to_integer
		end

	close (writes: BOOLEAN)
		do
			writers := writers - writes.to_integer
			readers := readers - (not writes).to_integer
		end

	append (text: PRIMITIVE_TEXT)
		do
			stored := stored + text
		end

	delete
		do
			is_known := True
			is_there := False
			stored := stored.slice (0, 0)
		end

feature {NONE} -- Implementation

	is_known, is_there, is_in_folder: BOOLEAN

	stored: PRIMITIVE_TEXT

	refuse_path
		external
			"a file that the program has not written, and whose path is neither an argument nor a manifest string that leads to ASCII text below the working folder"
		end

end
