note
	description: "The template of the immutable strings."

class
	SIZED

inherit
	READABLE_STRING_N

create
	make, make_empty, make_filled, make_from_string, make_from_string_general, make_from_separate

convert
	make_from_string ({READABLE_STRING_GENERAL}), as_string_8: {STRING_8}, to_string_32: {STRING_32}

end
