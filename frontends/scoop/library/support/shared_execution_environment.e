note
	description: "Access to the process that runs the program."

class
	SHARED_EXECUTION_ENVIRONMENT

feature -- Access

	frozen execution_environment: EXECUTION_ENVIRONMENT
		do
			create Result
		end

end
