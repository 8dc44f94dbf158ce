note
	description: "Lengths of time."

class
	TIME_DURATION

inherit
	COMPARABLE
		redefine
			out
		end

create
	make_by_seconds, make_by_fine_seconds

feature -- Initialization

	make_by_seconds, make_by_fine_seconds (s: REAL_64)
		do
			fine_seconds_count := s
		end

feature -- Access

	fine_seconds_count: REAL_64

	seconds_count: INTEGER
		do
			Result := fine_seconds_count.truncated_to_integer
		end

	hour: INTEGER
		do
			Result := seconds_count // 3600
		end

	minute: INTEGER
		do
			Result := seconds_count // 60 \\ 60
		end

	second: INTEGER
		do
			Result := seconds_count \\ 60
		end

	fine_second: REAL_64
		do
			Result := fine_seconds_count - seconds_count + second
		end

	is_less alias "<" (other: like Current): BOOLEAN
		do
			Result := fine_seconds_count < other.fine_seconds_count
		end

	out: STRING
		do
			Result := fine_seconds_count.out
		end

end
