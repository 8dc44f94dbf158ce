note
	description: "Readings of the clock."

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
			create now.make_now
		end

feature -- Access

	year_now: INTEGER
		do
			Result := now.year
		end

	month_now: INTEGER
		do
			Result := now.month
		end

	day_now: INTEGER
		do
			Result := now.day
		end

	hour_now: INTEGER
		do
			Result := now.hour
		end

	minute_now: INTEGER
		do
			Result := now.minute
		end

	second_now: INTEGER
		do
			Result := now.second
		end

	millisecond_now: INTEGER
		do
			Result := now.time.milli_second
		end

feature {NONE} -- Implementation

	now: DATE_TIME

end
