note
	description: "A capacity that grows as EiffelBase's does. It steers nothing, so it is sliced away unless a program reads it."

deferred class
	RESIZABLE [G]

feature -- Access

	count: INTEGER
		deferred
		end

	capacity: INTEGER

	additional_space: INTEGER
		do
			Result := (capacity // 2).max (5)
		end

	full: BOOLEAN
		do
			Result := count = capacity
		end

feature -- Resizing

	grow, resize (n: INTEGER)
		do
			capacity := capacity.max (n)
		end

	trim
		do
			capacity := count
		end

feature {NONE} -- Implementation

	grow_if_full (extra: INTEGER)
		do
			capacity := capacity + (count >= capacity).to_integer * (additional_space + extra)
		end

end
