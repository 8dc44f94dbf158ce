note
	description: "What programs use of EiffelStudio's run-time."

class
	ISE_RUNTIME

feature -- Access

	dynamic_type (object: separate ANY): INTEGER
		external
			"built_in"
		end

end
