note
	description: "Collections that choose which item comes out next."

deferred class
	DISPENSER [G]

inherit
	COLLECTION [G]

feature -- Access

	item: G
		require
			readable: not is_empty
		deferred
		end

	readable, writable: BOOLEAN
		do
			Result := not is_empty
		end

feature -- Element change

	put, force (v: G)
		do
			extend (v)
		end

	append (other: CONTAINER [G])
		do
			fill (other)
		end

	replace (v: G)
		require
			writable: not is_empty
		deferred
		end

	remove
		require
			writable: not is_empty
		deferred
		end

end
