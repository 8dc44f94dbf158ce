note
	description: "Names of files."

class
	PATH

inherit
	HASHABLE
		redefine
			is_equal, out
		end

create
	make_from_string

feature {NONE} -- Initialization

	make_from_string (a_name: READABLE_STRING_GENERAL)
		local
			slash: PRIMITIVE_TEXT
		do
			text := {PRIMITIVES}.text_of (a_name)
			slash := ('/').to_text
			if text.position (slash + slash, 0) >= 0 or text.has_at ('/', text.count - 1) and text.count > 1 then
				refuse_separators
			end
		end

feature -- Access

	name: IMMUTABLE_STRING_32
		do
			create Result.make_from_string ({PRIMITIVES}.string_32_of (text))
		end

	out: STRING
		do
			Result := text.to_string
		end

	extended (entry: READABLE_STRING_GENERAL): PATH
		require
			a_name_not_empty: not entry.is_empty
		do
			create Result.make_from_string ({PRIMITIVES}.string_32_of ((if is_empty or text = ('/').to_text then text else text + ('/').to_text end) + {PRIMITIVES}.text_of (entry)))
		end

	hash_code: INTEGER
		do
			Result := name.hash_code
		end

feature -- Status

	is_empty: BOOLEAN
		do
			Result := text.count = 0
		end

	is_equal (other: like Current): BOOLEAN
		do
			Result := text = other.text
		end

feature {NONE} -- Implementation

	text: PRIMITIVE_TEXT

	refuse_separators
		external
			"a path with a separator too many"
		end

end
