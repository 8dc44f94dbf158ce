note
	description: "Cells of a fixed number, indexed from 0."

class
	NATIVE_ARRAY [G]

create
	make

feature {NONE} -- Initialization

	make (n: INTEGER)
		external
			"built_in"
		end

feature -- Access

	count: INTEGER
		external
			"built_in"
		end

	item (i: INTEGER): G
		external
			"built_in"
		end

feature -- Element change

	put (v: G; i: INTEGER)
		external
			"built_in"
		end

	clear (i: INTEGER)
			-- Zero the cell, so that it leaves no trace in the program's state.
		external
			"built_in"
		end

feature -- Duplication

	resized (n, kept: INTEGER): NATIVE_ARRAY [G]
			-- `n` cells that hold the first `kept` items.
		local
			i: INTEGER
		do
			create Result.make (n)
			from
			until
				i = kept
			loop
				Result.put (item (i), i)
				i := i + 1
			end
		end

end
