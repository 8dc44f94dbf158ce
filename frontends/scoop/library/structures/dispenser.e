note
	description: "Collections that choose which item comes out next."

deferred class
	DISPENSER [G]

inherit
	STORED_SEQUENCE [G]

feature -- Access

	item: G
		require
			readable: not is_empty
		do
			Result := i_th (1)
		end

	readable, writable: BOOLEAN
		do
			Result := not is_empty
		end

	full: BOOLEAN
		do
			Result := not extendible
		end

feature -- Element change

	extend (v: G)
		do
			insert_at (v, count + 1)
		end

	put, force (v: G)
		do
			extend (v)
		end

	append (other: CONTAINER [G])
		do
			fill (other)
		end

	remove
		require
			writable: not is_empty
		do
			remove_at (1)
		end

end
