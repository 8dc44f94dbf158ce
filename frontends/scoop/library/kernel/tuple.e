note
	description: "Sequences of values of given types."

class
	TUPLE

inherit
	HASHABLE

feature -- Access

	count: INTEGER
		external
			"built_in"
		end

	item alias "[]", at alias "@" (i: INTEGER): detachable separate ANY assign put
		external
			"built_in"
		end

	lower: INTEGER = 1

	upper, hash_code: INTEGER
		do
			Result := count
		end

	is_empty: BOOLEAN
		do
			Result := count = 0
		end

	valid_index (i: INTEGER): BOOLEAN
		do
			Result := 1 <= i and i <= count
		end

feature -- Element change

	put (v: detachable separate ANY; i: INTEGER)
		external
			"built_in"
		end

end
