note
	description: "Objects that can be keys."

deferred class
	HASHABLE

feature -- Access

	hash_code: INTEGER
		deferred
		ensure
			good_hash_value: Result >= 0
		end

	is_hashable: BOOLEAN
		do
			Result := True
		end

end
