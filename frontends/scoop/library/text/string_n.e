note
	description: "The template of the mutable strings."

class
	SIZED

inherit
	READABLE_STRING_N
		redefine
			item
		end

	STRING_GENERAL
		rename
			item as character_32_item
		end

create
	make, make_empty, make_filled, make_from_string, make_from_string_general, make_from_separate

convert
	as_string_8: {STRING_8}, to_string_32: {STRING_32}

feature -- Access

	item alias "[]" (i: INTEGER): CHARACTER_N assign put
		do
			Result := Precursor (i)
		end

feature -- Element change

	put (c: CHARACTER_N; i: INTEGER)
		do
			put_code (c.natural_32_code, i)
		end

end
