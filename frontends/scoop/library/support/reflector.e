note
	description: "Types as numbers."

class
	REFLECTOR

feature -- Access

	dynamic_type (object: separate ANY): INTEGER
		external
			"built_in"
		end

	new_instance_of (type_id: INTEGER): ANY
			-- An object on which no creation procedure has run.
		external
			"built_in"
		end

end
