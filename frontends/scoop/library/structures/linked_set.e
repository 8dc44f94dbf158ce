note
	description: "Sets in the order of insertion."

class
	LINKED_SET [G]

inherit
	SET [G]

	LINKED_LIST [G]

create
	make, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

end
