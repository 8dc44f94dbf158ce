note
	description: "Truth values. The compiler itself handles `and`, `or` and `implies`."

expanded class
	BOOLEAN

inherit
	HASHABLE
		redefine
			out
		end

feature -- Logic

	negated alias "not": BOOLEAN
		external
			"built_in"
		end

	conjuncted, disjuncted (other: BOOLEAN): BOOLEAN
		external
			"built_in"
		end

	disjuncted_exclusive alias "xor" (other: BOOLEAN): BOOLEAN
		external
			"built_in"
		end

feature -- Conversion

	item: BOOLEAN
		external
			"built_in"
		end

	to_integer, hash_code: INTEGER
		external
			"built_in"
		end

	out: STRING
		external
			"built_in"
		end

feature {NONE} -- Implementation

	to_text: PRIMITIVE_TEXT
		external
			"built_in"
		end

end
