note
	description: "Objects that describe themselves to a debugger."

deferred class
	DEBUG_OUTPUT

feature -- Output

	debug_output: READABLE_STRING_GENERAL
		deferred
		ensure
			result_not_void: Result /= Void
		end

end
