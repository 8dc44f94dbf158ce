note
	description: "Days of the Gregorian calendar."

class
	DATE

inherit
	COMPARABLE
		redefine
			out
		end

create
	make_now, make_now_utc

feature -- Initialization

	make_now, make_now_utc
		do
			make_at ({PRIMITIVES}.clock)
		end

feature -- Access

	year, month, day: INTEGER

	is_less alias "<" (other: like Current): BOOLEAN
		do
			Result := (year - other.year) * 512 + (month - other.month) * 32 + day < other.day
		end

	out: STRING
		do
			Result := (100 + month).out.tail (2) + "/" + (100 + day).out.tail (2) + "/" + year.out
		end

feature {NONE} -- Implementation

	make_at (clock: INTEGER_64)
		local
			now: C_DATE
		do
			create now.make_at (clock)
			year := now.year_now
			month := now.month_now
			day := now.day_now
		end

end
