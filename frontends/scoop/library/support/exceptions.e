note
	description: "Raising exceptions, and ending the program."

class
	EXCEPTIONS

feature -- Control

	raise (name: detachable READABLE_STRING_GENERAL)
		do
			{PRIMITIVES}.raise
		end

	die (code: INTEGER)
		do
			{PRIMITIVES}.halt (code)
		end

	message_on_failure, no_message_on_failure
		do
		end

end
