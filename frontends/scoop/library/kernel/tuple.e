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

	upper: INTEGER
		do
			Result := count
		end

	hash_code: INTEGER
			-- The sum of those of the items, each times a prime of its own.
		local
			prime: INTEGER
		do
			prime := 1
			across 1 |..| count is i loop
				from
					prime := prime + 1
				until
					∀ d: 2 |..| (prime - 1) ¦ prime \\ d /= 0
				loop
					prime := prime + 1
				end
				if attached {HASHABLE} item (i) as part then
					Result := Result + prime * part.hash_code
				end
			end
			Result := Result.hash_code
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
