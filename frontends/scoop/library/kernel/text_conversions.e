note
	description: "Between the real EiffelBase's strings and primitive texts. The compiler calls these."

class
	TEXT_CONVERSIONS

feature -- Conversion

	text (s: READABLE_STRING_GENERAL): PRIMITIVE_TEXT
		local
			i: INTEGER
		do
			from
			until
				i = s.count
			loop
				i := i + 1
				Result := Result + s.code (i).to_character_32.to_text
			end
		end

	string_8 (t: PRIMITIVE_TEXT): STRING_8
		do
			create Result.make (t.count)
			fill (Result, t)
		end

	string_32 (t: PRIMITIVE_TEXT): STRING_32
		do
			create Result.make (t.count)
			fill (Result, t)
		end

	immutable_string_8 (t: PRIMITIVE_TEXT): IMMUTABLE_STRING_8
		do
			create Result.make_from_string (string_8 (t))
		end

	immutable_string_32 (t: PRIMITIVE_TEXT): IMMUTABLE_STRING_32
		do
			create Result.make_from_string (string_32 (t))
		end

feature {NONE} -- Implementation

	fill (s: STRING_GENERAL; t: PRIMITIVE_TEXT)
		do
			from
			until
				s.count = t.count
			loop
				s.append_code (t.code_at (s.count))
			end
		end

end
