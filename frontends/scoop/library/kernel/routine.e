note
	description: "Agents."

deferred class
	ROUTINE [OPEN_ARGS -> detachable TUPLE]

inherit
	HASHABLE

feature -- Access

	operands: detachable OPEN_ARGS

	hash_code: INTEGER
		do
		end

feature -- Calls

	call (args: detachable separate OPEN_ARGS)
		deferred
		end

	set_operands (args: detachable OPEN_ARGS)
		do
			operands := args
		end

	apply
		do
			call (operands)
		end

end
