note
	description: "Types as objects."

class
	TYPE [G]

inherit
	HASHABLE
		rename
			default as any_default
		redefine
			out
		end

convert
	out: {STRING}

feature -- Access

	name: STRING
		external
			"built_in"
		end

	out: STRING
		do
			Result := name
		end

	name_32: STRING_32
		do
			Result := name.to_string_32
		end

	type_id: INTEGER
		external
			"built_in"
		end

	is_expanded, has_default: BOOLEAN
		external
			"built_in"
		end

	hash_code: INTEGER
		do
			Result := type_id
		end

	default, default_detachable_value: detachable G
		do
		end

	adapt alias "[]" (object: detachable G): detachable G
		do
			Result := object
		end

	attempted alias "/" (object: detachable separate ANY): detachable G
		do
			if attached {G} object as found then
				Result := found
			end
		end

end
