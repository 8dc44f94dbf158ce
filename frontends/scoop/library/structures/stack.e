note
	description: "Last in, first out. Indexes start at the top."

deferred class
	STACK [G]

inherit
	DISPENSER [G]
		redefine
			i_th, remove
		end

feature -- Element change

	replace (v: G)
		require
			writable: not is_empty
		do
			storage.put (v, count - 1)
		end

	remove
		do
			remove_at (count)
		end

feature {NONE} -- Implementation

	i_th alias "[]" (i: INTEGER): G
		do
			Result := storage.item (count - i)
		end

end
