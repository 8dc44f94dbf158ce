note
	description: "Objects in a partial order."

deferred class
	PART_COMPARABLE

feature -- Comparison

	is_less alias "<" (other: like Current): BOOLEAN
		require
			other_exists: other /= Void
		deferred
		end

	is_less_equal alias "<=" (other: like Current): BOOLEAN
		require
			other_exists: other /= Void
		do
			Result := Current < other or Current ~ other
		end

	is_greater alias ">" (other: like Current): BOOLEAN
		require
			other_exists: other /= Void
		do
			Result := other < Current
		end

	is_greater_equal alias ">=" (other: like Current): BOOLEAN
		require
			other_exists: other /= Void
		do
			Result := other < Current or Current ~ other
		end

end
