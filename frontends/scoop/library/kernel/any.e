note
	description: "The ancestor of all classes."

class
	ANY

feature -- Comparison

	is_equal (other: like Current): BOOLEAN
		external
			"built_in"
		end

	frozen standard_is_equal (other: like Current): BOOLEAN
		external
			"built_in"
		end

	frozen equal (a, b: detachable ANY): BOOLEAN
		do
			Result := a ~ b
		end

	frozen standard_equal (a, b: detachable ANY): BOOLEAN
		do
			if a = Void or b = Void then
				Result := a = b
			else
				Result := a.same_type (b) and then a.standard_is_equal (b)
			end
		end

	frozen same_type (other: ANY): BOOLEAN
		external
			"built_in"
		end

	frozen is_deep_equal (other: like Current): BOOLEAN
		external
			"absent"
		end

	frozen deep_equal (a, b: detachable ANY): BOOLEAN
		external
			"absent"
		end

	conforms_to (other: ANY): BOOLEAN
		external
			"absent"
		end

feature -- Duplication

	frozen twin: like Current
		external
			"built_in"
		end

	frozen standard_twin: like Current
		external
			"built_in"
		end

	copy (other: like Current)
		external
			"built_in"
		end

	frozen standard_copy (other: like Current)
		external
			"built_in"
		end

	frozen clone, frozen standard_clone (other: detachable ANY): detachable ANY
		external
			"absent"
		end

	frozen deep_twin: like Current
		external
			"absent"
		end

	frozen deep_copy (other: like Current)
		external
			"absent"
		end

feature -- Output

	out: STRING
		do
			Result := generator
		end

	frozen tagged_out: STRING
		do
			Result := generator
		end

	print (value: detachable ANY)
		external
			"built_in"
		end

	frozen io: STD_FILES
		do
			create Result
		end

	generator: STRING
		external
			"built_in"
		end

	generating_type: TYPE [detachable like Current]
		external
			"built_in"
		end

feature -- Defaults

	default_create
		do
		end

	default_rescue
		do
		end

	frozen do_nothing
		do
		end

	frozen default: detachable like Current
		do
		end

	frozen as_attached: like Current
		do
			Result := Current
		end

	frozen default_pointer: POINTER
		external
			"absent"
		end

	operating_environment: OPERATING_ENVIRONMENT
		external
			"absent"
		end

feature {NONE} -- Implementation

	frozen is_equal_object (other: detachable ANY): BOOLEAN
			-- What `~` calls on its attached left operand.
		external
			"built_in"
		end

	frozen is_equal_separate_object (other: detachable separate ANY): BOOLEAN
			-- The same, if the operands can be in different regions.
		external
			"built_in"
		end

end
