note
	description: "The files of the program, in memory. One passive region holds them all."

class
	FILE_SYSTEM

feature -- Access

	exists (path: PRIMITIVE_TEXT): BOOLEAN
		do
			Result := entry (path).exists
		end

	content (path: PRIMITIVE_TEXT): PRIMITIVE_TEXT
		do
			if entry (path).writers > 0 then
				refuse_overlap
			end
			Result := entry (path).content
		end

feature -- Element change

	opens (path: PRIMITIVE_TEXT; writes, appends: BOOLEAN): BOOLEAN
			-- Open a file if that can be done.
		local
			file: FILE_ENTRY
		do
			file := entry (path)
			if writes and file.readers > 0 or file.writers > 0 and not (appends and file.appends) then
				refuse_overlap
			end
			Result := (if writes and not appends then file.has_folder else file.exists or writes and file.has_folder end)
			if Result then
				file.open (writes, appends)
			end
		end

	close (path: PRIMITIVE_TEXT; writes: BOOLEAN)
		do
			entry (path).close (writes)
		end

	append (path, text: PRIMITIVE_TEXT)
		do
			if entry (path).writers > 1 and text.count > 4096 then
				refuse_overlap
			end
			entry (path).append (text)
		end

	deletes (path: PRIMITIVE_TEXT): BOOLEAN
		do
			if entry (path).readers + entry (path).writers > 0 then
				refuse_overlap
			end
			Result := exists (path)
			entry (path).delete
		end

feature {NONE} -- Implementation

	entries: detachable FILE_ENTRY

	entry (path: PRIMITIVE_TEXT): FILE_ENTRY
		local
			plain: PRIMITIVE_TEXT
		do
			from
				plain := path
			until
				not (plain.has_at ('.', 0) and plain.has_at ('/', 1))
			loop
				plain := plain.slice (2, plain.count)
			end
			from
				Result := entries
			until
				Result = Void or else Result.path = plain
			loop
				Result := Result.next
			end
			if Result = Void then
				create Result.make (plain, {PRIMITIVES}.file_at_start (path), entries)
				entries := Result
			end
		end

	refuse_overlap
		external
			"a file that is in use twice at once, where the outcome depends on buffers"
		end

end
