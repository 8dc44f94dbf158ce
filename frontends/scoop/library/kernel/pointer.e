note
	description: "Addresses of foreign memory. They can be held and compared, but lead nowhere."

expanded class
	POINTER

inherit
	HASHABLE
		redefine
			is_equal
		end

feature -- Access

	item: POINTER
		external
			"built_in"
		end

	is_equal (other: POINTER): BOOLEAN
		external
			"built_in"
		end

	is_default_pointer: BOOLEAN
		do
			Result := Current = default_pointer
		end

	hash_code: INTEGER
		do
			Result := to_integer_32.hash_code
		end

	to_integer_32: INTEGER
		do
			Result := as_integer_32
		end

feature {NONE} -- Implementation

	as_integer_32: INTEGER
		external
			"built_in"
		end

end
