note
	description: "Sets made with a capacity, which is only a hint."

class
	ARRAYED_SET [G]

inherit
	SET [G]
		rename
			make as make_empty
		end

create
	make, make_from_iterable

feature -- Initialization

	make (n: INTEGER)
		require
			valid_number_of_items: n >= 0
		do
			wipe_out
		end

end
