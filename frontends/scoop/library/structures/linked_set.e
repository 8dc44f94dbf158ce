note
	description: "Sets in the order of insertion."

class
	LINKED_SET [G]

inherit
	SET [G]

create
	make, make_from_iterable

end
