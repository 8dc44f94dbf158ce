note
	description: "Stacks of a fixed capacity."

class
	BOUNDED_STACK [G]

inherit
	STACK [G]
		redefine
			extendible
		end

create
	make

feature -- Initialization

	make (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			capacity := n
			wipe_out
		end

feature -- Status

	capacity: INTEGER

	extendible: BOOLEAN
		do
			Result := count < capacity
		end

end
