note
	description: "Elementary functions and constants."

class
	DOUBLE_MATH

inherit
	MATH_CONST

feature -- Functions

	sqrt (v: REAL_64): REAL_64
		require
			not_negative: v >= 0
		do
			Result := v.square_root
		end

	exp (v: REAL_64): REAL_64
		do
			Result := v.exponential
		end

	log (v: REAL_64): REAL_64
		do
			Result := v.logarithm
		end

	log10 (v: REAL_64): REAL_64
		do
			Result := log (v) / log (10)
		end

	log_2 (v: REAL_64): REAL_64
		do
			Result := log (v) / log (2)
		end

	sine (v: REAL_64): REAL_64
		do
			Result := v.sine
		end

	cosine (v: REAL_64): REAL_64
		do
			Result := v.cosine
		end

	tangent (v: REAL_64): REAL_64
		do
			Result := v.sine / v.cosine
		end

	arc_sine (v: REAL_64): REAL_64
		do
			Result := v.arc_sine
		end

	arc_cosine (v: REAL_64): REAL_64
		do
			Result := v.arc_cosine
		end

	arc_tangent (v: REAL_64): REAL_64
		do
			Result := v.arc_tangent
		end

	floor (v: REAL_64): REAL_64
		do
			Result := v.floor_real_64
		end

	ceiling (v: REAL_64): REAL_64
		do
			Result := v.ceiling_real_64
		end

	dabs (v: REAL_64): REAL_64
		do
			Result := v.abs
		end

end
