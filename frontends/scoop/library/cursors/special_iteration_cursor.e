note
	description: "Positions in a traversal of an area."

class
	SPECIAL_ITERATION_CURSOR [G]

inherit
	FIXED_RANGE_ITERATION_CURSOR [G]

create
	make

end
