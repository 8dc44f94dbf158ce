note
	description: "The ancestor of all classes."

class
	ANY

feature -- Comparison

	frozen standard_is_equal (other: like Current): BOOLEAN
		external
			"built_in"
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

	is_equal (other: like Current): BOOLEAN
		require
			other_not_void: other /= Void
		external
			"built_in"
		ensure
			symmetric: Result implies other ~ Current
			consistent: standard_is_equal (other) implies Result
		end

	frozen equal (a, b: detachable ANY): BOOLEAN
		do
			if a = Void or b = Void then
				Result := a = b
			else
				Result := a.admits (b) and then a.is_equal (b)
			end
		end

	frozen is_deep_equal alias "≡≡≡" (other: like Current): BOOLEAN
		require
			other_not_void: other /= Void
		do
			Result := deep_equal (Current, other)
		end

	frozen deep_equal (a, b: detachable ANY): BOOLEAN
		do
			Result := (create {OBJECT_GRAPH_WALK}).are_equal (a, b)
		end

	conforms_to (other: ANY): BOOLEAN
		do
			Result := other.admits (Current)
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

	frozen standard_copy (other: like Current)
		external
			"built_in"
		end

	copy (other: like Current)
		require
			other_not_void: other /= Void
			type_identity: same_type (other)
		external
			"built_in"
		ensure
			is_equal: Current ~ other
		end

	frozen clone (other: detachable ANY): like other
		do
			if other /= Void then
				Result := other.twin
			end
		end

	frozen deep_twin: like Current
		do
			Result ?= (create {OBJECT_GRAPH_WALK}).twin_of (Current)
		end

	frozen deep_copy (other: like Current)
		do
			copy (other.deep_twin)
		end

feature -- Output

	out: STRING
		do
			Result := generator
		ensure
			out_not_void: Result /= Void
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
		do
		end

	frozen operating_environment: OPERATING_ENVIRONMENT
		do
			create Result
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

	frozen admits (other: ANY): BOOLEAN
			-- Does `other` conform to the type of this object?
		external
			"built_in"
		end

	shallow_twin: like Current
		do
			Result := standard_twin
		end

	reference_count: INTEGER
			-- How many fields hold references or expanded objects?
		external
			"built_in"
		end

	reference_at (i: INTEGER): detachable separate ANY
		external
			"built_in"
		end

	set_reference_at (v: detachable separate ANY; i: INTEGER)
		external
			"built_in"
		end

	has_same_values (other: ANY): BOOLEAN
			-- Are the types the same, and the fields that hold basic values?
		external
			"built_in"
		end

end
