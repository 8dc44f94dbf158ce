note
	description: "Exceptions as objects. A rescue clause cannot see which one was raised."

class
	EXCEPTION

feature -- Access

	description: detachable READABLE_STRING_GENERAL

feature -- Element change

	set_description, set_message (a_description: detachable READABLE_STRING_GENERAL)
		do
			description := a_description
		end

feature -- Control

	raise
		do
			{PRIMITIVES}.raise
		end

end
