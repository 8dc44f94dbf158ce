note
	description: "Objects in a partial order."

deferred class
	PART_COMPARABLE

feature -- Comparison

	is_less alias "<" (other: like Current): BOOLEAN
		deferred
		end

	is_less_equal alias "<=" (other: like Current): BOOLEAN
		do
			Result := Current < other or Current ~ other
		end

	is_greater alias ">" (other: like Current): BOOLEAN
		do
			Result := other < Current
		end

	is_greater_equal alias ">=" (other: like Current): BOOLEAN
		do
			Result := other <= Current
		end

end
