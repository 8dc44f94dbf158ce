note
	description: "Instants."

class
	DATE_TIME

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
			instant := {PRIMITIVES}.clock
		end

feature -- Access

	frozen date: DATE
		do
			create Result.make_at (instant)
		end

	frozen time: TIME
		do
			create Result.make_at (instant)
		end

	year: INTEGER
		do
			Result := date.year
		end

	month: INTEGER
		do
			Result := date.month
		end

	day: INTEGER
		do
			Result := date.day
		end

	hour: INTEGER
		do
			Result := time.hour
		end

	minute: INTEGER
		do
			Result := time.minute
		end

	second: INTEGER
		do
			Result := time.second
		end

	fine_second: REAL_64
		do
			Result := time.fine_second
		end

	seconds: INTEGER
		do
			Result := time.seconds
		end

	relative_duration, definite_duration (other: like Current): DATE_TIME_DURATION
		do
			create Result.make_by_fine_seconds ((instant - other.instant) / 1000)
		end

	is_less alias "<" (other: like Current): BOOLEAN
		do
			Result := instant < other.instant
		end

	out: STRING
		do
			Result := date.out + " " + time.out
		end

feature {NONE} -- Implementation

	instant: INTEGER_64

end
