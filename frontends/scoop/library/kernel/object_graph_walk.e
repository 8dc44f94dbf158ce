note
	description: "Deep copies and deep comparisons, which visit each object once."

class
	OBJECT_GRAPH_WALK

feature -- Access

	twin_of (original: ANY): ANY
		local
			i: INTEGER
		do
			if attached partner_of (original) as known then
				Result := known
			else
				Result := original.shallow_twin
				pair (original, Result)
				from
				until
					i = original.reference_count
				loop
					i := i + 1
					if attached local_reference (original, i) as part then
						Result.set_reference_at (twin_of (part), i)
					end
				end
			end
		end

	are_equal (one, other: detachable ANY): BOOLEAN
		local
			i: INTEGER
		do
			if one = Void or other = Void then
				Result := one = other
			elseif attached partner_of (one) as known then
				if known /= other then
					refuse_sharing
				end
				Result := True
			else
				pair (one, other)
				from
					Result := one.has_same_values (other)
				until
					not Result or else i = one.reference_count
				loop
					i := i + 1
					Result := are_equal (local_reference (one, i), local_reference (other, i))
				end
			end
		end

feature {NONE} -- Implementation

	pairs: detachable TUPLE [one, other: ANY; rest: detachable ANY]

	pair (one, other: ANY)
		do
			if not one.generating_type.is_expanded then
				pairs := [one, other, pairs]
			end
		end

	partner_of (object: ANY): detachable ANY
		local
			rest: like pairs
		do
			from
				rest := pairs
			until
				rest = Void or Result /= Void
			loop
				if rest.one = object then
					Result := rest.other
				end
				rest ?= rest.rest
			end
		end

	local_reference (object: ANY; i: INTEGER): detachable ANY
		do
			if attached object.reference_at (i) as part then
				Result ?= part
				if Result = Void then
					refuse_regions
				end
			end
		end

	refuse_sharing
		external
			"a deep comparison of structures that share their parts differently"
		end

	refuse_regions
		external
			"a deep copy or comparison that reaches another region"
		end

end
