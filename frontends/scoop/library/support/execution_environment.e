note
	description: "The process that runs the program."

class
	EXECUTION_ENVIRONMENT

feature -- Access

	frozen arguments: ARGUMENTS_32
		do
			create Result
		end

	frozen command_line: ARGUMENTS
		do
			create Result
		end

feature -- Time

	sleep (nanoseconds: INTEGER_64)
		require
			non_negative_nanoseconds: nanoseconds >= 0
		do
			{PRIMITIVES}.sleep (nanoseconds)
		ensure
			class
		end

end
