note
	description: "Types as objects."

class
	TYPE [G]

inherit
	HASHABLE
		redefine
			out
		end

convert
	name: {STRING}

feature -- Access

	name: STRING
		external
			"built_in"
		end

	type_id: INTEGER
		external
			"built_in"
		end

	is_expanded: BOOLEAN
		external
			"built_in"
		end

	hash_code: INTEGER
		do
			Result := type_id
		end

	out, name_32: STRING
		do
			Result := name
		end

	default_value: detachable G
		do
		end

	attempted alias "/" (object: detachable separate ANY): detachable G
		do
			if attached {G} object as found then
				Result := found
			end
		end

end
