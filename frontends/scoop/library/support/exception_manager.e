note
	description: "Access to the exception that is being handled."

class
	EXCEPTION_MANAGER

feature -- Access

	last_exception: detachable EXCEPTION
		do
			{PRIMITIVES}.need_exceptions
			Result := {EXCEPTION_STATE}.known ({EXCEPTION_STATE}.handled)
		end

feature -- Control

	raise (exception: EXCEPTION)
		do
			exception.raise
		end

end
