note
	description: "Items by string."

class
	STRING_TABLE [G]

inherit
	HASH_TABLE [G, READABLE_STRING_GENERAL]
		redefine
			place_of
		end

create
	make, make_equal

feature {NONE} -- Implementation

	place_of (key: READABLE_STRING_GENERAL): INTEGER
		do
			from
				Result := count
			until
				Result = 0 or else stored_keys [Result].same_string (key)
			loop
				Result := Result - 1
			end
		end

end
