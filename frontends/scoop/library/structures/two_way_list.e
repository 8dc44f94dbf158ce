note
	description: "Lists that can be traversed both ways."

class
	TWO_WAY_LIST [G]

inherit
	LINKED_LIST [G]

create
	make, make_from_iterable

end
