note
	description: "Containers with a capacity, which grows as EiffelBase's does."

deferred class
	RESIZABLE [G]

inherit
	CONTAINER [G]
		redefine
			full
		end

feature -- Access

	capacity: INTEGER
		deferred
		end

	additional_space: INTEGER
		do
			Result := (capacity // 2).max (5)
		end

	full: BOOLEAN
		do
			Result := count = capacity
		end

	resizable: BOOLEAN
		do
			Result := True
		end

feature -- Resizing

	grow (n: INTEGER)
		require
			resizable: resizable
		deferred
		end

	automatic_grow
		do
			grow (capacity + additional_space)
		end

	trim
		deferred
		end

end
