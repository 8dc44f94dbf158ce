note
	description: "Access to the manager of exceptions."

class
	EXCEPTION_MANAGER_FACTORY

feature -- Access

	frozen exception_manager: EXCEPTION_MANAGER
		do
			create Result
		end

end
