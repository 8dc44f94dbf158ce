note
	description: "Items by string."

class
	STRING_TABLE [G]

inherit
	HASH_TABLE [G, READABLE_STRING_GENERAL]
		redefine
			same_keys, hash_code_of, is_equal
		end

create
	make, make_equal, make_caseless, make_equal_caseless

feature {NONE} -- Initialization

	make_caseless (n: INTEGER)
		do
			is_case_insensitive := True
			make (n)
		end

	make_equal_caseless (n: INTEGER)
		do
			make_caseless (n)
			compare_objects
		end

feature -- Access

	is_case_insensitive: BOOLEAN

	hash_code_of (key: READABLE_STRING_GENERAL): INTEGER
		do
			Result := (if is_case_insensitive then key.case_insensitive_hash_code else key.hash_code end)
		end

feature -- Comparison

	same_keys (a, b: READABLE_STRING_GENERAL): BOOLEAN
		do
			Result := (if is_case_insensitive then a.is_case_insensitive_equal (b) else a.same_string (b) end)
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := is_case_insensitive = other.is_case_insensitive and then Precursor (other)
		end

end
