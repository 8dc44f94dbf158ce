note
	description: "Readings of the clock, in UTC."

class
	C_DATE

inherit
	ANY
		redefine
			default_create
		end

create
	default_create, make_utc

feature -- Initialization

	default_create
		do
			update
		end

	make_utc, update
		do
			make_at ({PRIMITIVES}.clock)
		end

feature -- Access

	year_now, month_now, day_now, hour_now, minute_now, second_now, millisecond_now: INTEGER

feature {NONE} -- Implementation

	make_at (clock: INTEGER_64)
			-- Count in years that start on 1 March, so that a leap day comes last.
		local
			days, century, years, months: INTEGER
		do
			millisecond_now := (clock \\ 1000).as_integer_32
			second_now := (clock // 1000 \\ 60).as_integer_32
			minute_now := (clock // 60_000 \\ 60).as_integer_32
			hour_now := (clock // 3_600_000 \\ 24).as_integer_32
			days := (clock // 86_400_000).as_integer_32 + 719_468
			century := (4 * days + 3) // 146_097
			days := days - 146_097 * century // 4
			years := (4 * days + 3) // 1461
			days := days - 1461 * years // 4
			months := (5 * days + 2) // 153
			day_now := days - (153 * months + 2) // 5 + 1
			month_now := (months + 2) \\ 12 + 1
			year_now := 100 * century + years + months // 10
		end

end
