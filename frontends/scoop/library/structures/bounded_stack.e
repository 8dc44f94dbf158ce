note
	description: "Stacks of a fixed capacity."

class
	BOUNDED_STACK [G]

inherit
	ARRAYED_STACK [G]
		redefine
			extendible
		end

create
	make, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

feature -- Status

	extendible: BOOLEAN
		do
			Result := not full
		end

end
