note
	description: "Objects that can be keys."

deferred class
	HASHABLE

feature -- Access

	hash_code: INTEGER
		deferred
		end

	is_hashable: BOOLEAN
		do
			Result := True
		end

end
