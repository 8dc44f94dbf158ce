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

	open_count: INTEGER
		external
			"built_in"
		end

	valid_operands (args: detachable separate TUPLE): BOOLEAN
		do
			Result := open_count = 0 or else args /= Void and then args.count >= open_count
			if Result and open_count > 0 then
				if not attached {separate OPEN_ARGS} args or else ∃ i: 1 |..| open_count ¦ args [i] = Void then
					refuse_operands
				end
			end
		end

	precondition, postcondition (args: like operands): BOOLEAN
		do
			Result := True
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

feature {NONE} -- Implementation

	refuse_operands
		external
			"`valid_operands` for a tuple of other types, or with a void item"
		end

end
