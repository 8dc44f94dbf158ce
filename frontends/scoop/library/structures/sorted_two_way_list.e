note
	description: "Lists in ascending order."

class
	SORTED_TWO_WAY_LIST [G -> COMPARABLE]

inherit
	TWO_WAY_LIST [G]
		redefine
			extend
		end

create
	make, make_from_iterable

feature -- Access

	min: G
		do
			Result := first
		end

	max: G
		do
			Result := last
		end

feature -- Element change

	extend (v: G)
		do
			from
				start
			until
				after or else v < item
			loop
				forth
			end
			insert_at (v, index)
		end

end
