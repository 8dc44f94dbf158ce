note
	description: "Agents without a result."

class
	PROCEDURE [OPEN_ARGS -> detachable TUPLE]

inherit
	ROUTINE [OPEN_ARGS]

feature -- Calls

	call alias "()" (args: detachable separate OPEN_ARGS)
		external
			"built_in"
		end

end
