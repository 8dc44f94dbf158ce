note
	description: "Lists whose cursor stays off the end when they grow."

class
	LINKED_LIST [G]

inherit
	LIST [G]
		redefine
			extend, force
		end

create
	make, make_from_iterable

feature -- Initialization

	make
		do
			wipe_out
		end

	make_from_iterable (other: ITERABLE [G])
		do
			across other is x loop
				extend (x)
			end
		end

feature -- Element change

	extend (v: G)
		do
			index := index + after.to_integer
			insert_at (v, count + 1)
		end

	force (v: G)
		do
			extend (v)
		end

end
