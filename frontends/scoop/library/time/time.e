note
	description: "Times of day. The local time is UTC."

class
	TIME

inherit
	COMPARABLE
		redefine
			out
		end

create
	make, make_now, make_now_utc, make_by_seconds

feature -- Initialization

	make (h, m, s: INTEGER)
		require
			correct_time: 0 <= h and h < 24 and 0 <= m and m < 60 and 0 <= s and s < 60
		do
			make_by_seconds ((h * 60 + m) * 60 + s)
		end

	make_by_seconds (s: INTEGER)
		do
			since_midnight := s * 1000
		end

	make_now, make_now_utc
		do
			make_at ({PRIMITIVES}.clock)
		end

feature -- Access

	hour: INTEGER
		do
			Result := seconds // 3600
		end

	minute: INTEGER
		do
			Result := seconds // 60 \\ 60
		end

	second: INTEGER
		do
			Result := seconds \\ 60
		end

	milli_second: INTEGER
		do
			Result := since_midnight \\ 1000
		end

	fine_second: REAL_64
		do
			Result := (since_midnight \\ 60_000) / 1000
		end

	fractional_second: REAL_64
		do
			Result := milli_second / 1000
		end

	seconds: INTEGER
		do
			Result := since_midnight // 1000
		end

	fine_seconds: REAL_64
		do
			Result := since_midnight / 1000
		end

	compact_time: INTEGER
		do
			Result := (hour |<< 16) + (minute |<< 8) + second
		end

	duration: TIME_DURATION
		do
			create Result.make_by_fine_seconds (fine_seconds)
		end

	relative_duration (other: like Current): TIME_DURATION
		do
			create Result.make_by_fine_seconds (fine_seconds - other.fine_seconds)
		end

	is_less alias "<" (other: like Current): BOOLEAN
		do
			Result := since_midnight < other.since_midnight
		end

	out: STRING
		do
			Result := hour.out + ":" + (100 + minute).out.tail (2) + ":" + (100 + second).out.tail (2)
		end

feature {NONE} -- Implementation

	since_midnight: INTEGER
			-- In milliseconds.

	make_at (clock: INTEGER_64)
		do
			since_midnight := (clock \\ 86_400_000).as_integer_32
		end

end
