note
	description: "Collections without repeated items."

deferred class
	SET [G]

inherit
	LINKED_LIST [G]
		redefine
			extend, put, prune
		end

feature -- Comparison

	is_subset (other: CONTAINER [G]): BOOLEAN
		do
			Result := ∀ x: Current ¦ other.has (x)
		end

	is_superset (other: CONTAINER [G]): BOOLEAN
		do
			Result := ∀ x: other ¦ has (x)
		end

	disjoint (other: CONTAINER [G]): BOOLEAN
		do
			Result := ∀ x: other ¦ not has (x)
		end

feature -- Element change

	extend, put (v: G)
		do
			if not has (v) then
				index := index + after.to_integer
				insert_at (v, count + 1)
			end
		end

	merge (other: CONTAINER [G])
		do
			fill (other)
		end

	prune (v: G)
		do
			start
			Precursor (v)
		end

	subtract (other: CONTAINER [G])
		do
			across other.linear_representation is x loop
				prune (x)
			end
		end

	intersect (other: CONTAINER [G])
		do
			across linear_representation is x loop
				if not other.has (x) then
					prune (x)
				end
			end
		end

end
