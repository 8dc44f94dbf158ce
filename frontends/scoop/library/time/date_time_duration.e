note
	description: "Lengths of time between dates."

class
	DATE_TIME_DURATION

inherit
	TIME_DURATION

create
	make_by_seconds, make_by_fine_seconds

end
