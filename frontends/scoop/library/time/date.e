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
			-- Count in years that start on 1 March, so that a leap day comes last.
		local
			days, century, years, months: INTEGER
		do
			days := (clock // 86_400_000).as_integer_32 + 719_468
			century := (4 * days + 3) // 146_097
			days := days - 146_097 * century // 4
			years := (4 * days + 3) // 1461
			days := days - 1461 * years // 4
			months := (5 * days + 2) // 153
			day := days - (153 * months + 2) // 5 + 1
			month := (months + 2) \\ 12 + 1
			year := 100 * century + years + months // 10
		end

end
