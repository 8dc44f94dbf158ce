note
	description: "What a routine raises when its rescue clause does not retry."

class
	ROUTINE_FAILURE

inherit
	EXCEPTION
		redefine
			original
		end

feature -- Access

	original: EXCEPTION
		do
			Result := {EXCEPTION_STATE}.known (reason).original
		end

feature {NONE} -- Implementation

	reason: EXCEPTION

	make (a_reason: EXCEPTION)
		do
			reason := a_reason
			was_raised := True
		end

end
