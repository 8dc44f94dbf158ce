note
	description: "Raising exceptions, asking about them, and ending the program."

class
	EXCEPTIONS

inherit
	EXCEPTION_MANAGER_FACTORY

feature -- Access

	is_developer_exception: BOOLEAN
		do
			Result := attached exception_manager.last_exception as last and then attached {DEVELOPER_EXCEPTION} last.original
		end

	developer_exception_name: detachable STRING
		require
			applicable: is_developer_exception
		do
			Result := exception_manager.last_exception.original.message
		end

	is_developer_exception_of_name (name: detachable STRING): BOOLEAN
		do
			Result := is_developer_exception and then developer_exception_name ~ name
		end

feature -- Control

	raise (name: detachable READABLE_STRING_GENERAL)
		local
			exception: DEVELOPER_EXCEPTION
		do
			create exception
			if {PRIMITIVES}.tracks_exceptions then
				exception.set_description (name)
			end
			exception.raise
		end

	die (code: INTEGER)
		do
			{PRIMITIVES}.halt (code)
		end

	message_on_failure, no_message_on_failure
		do
		end

end
