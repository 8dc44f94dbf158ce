note
	description: "Sets in an area."

class
	ARRAYED_SET [G]

inherit
	SET [G]

	ARRAYED_LIST [G]

create
	make, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

end
