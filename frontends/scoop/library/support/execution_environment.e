note
	description: "The process that runs the program."

class
	EXECUTION_ENVIRONMENT

feature -- Access

	arguments, command_line: ARGUMENTS
		do
			create Result
		end

feature -- Time

	sleep (nanoseconds: INTEGER_64)
		external
			"built_in"
		end

end
