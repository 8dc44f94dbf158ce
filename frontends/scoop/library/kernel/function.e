note
	description: "Agents with a result."

class
	FUNCTION [OPEN_ARGS -> detachable TUPLE, RESULT_TYPE]

inherit
	ROUTINE [OPEN_ARGS]

feature -- Calls

	item alias "()", flexible_item (args: detachable separate OPEN_ARGS): RESULT_TYPE
		external
			"built_in"
		end

	call (args: detachable separate OPEN_ARGS)
		do
			last_result := item (args)
		end

	last_result: detachable RESULT_TYPE

end
