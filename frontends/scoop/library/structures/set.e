note
	description: "Collections without repeated items."

deferred class
	SET [G]

inherit
	LIST [G]
		rename
			has as has alias "∋"
		redefine
			extend, put, prune, changeable_comparison_criterion
		end

feature -- Status

	changeable_comparison_criterion: BOOLEAN
		do
			Result := is_empty
		end

	is_subset alias "⊆" (other: SET [G]): BOOLEAN
		require
			same_rule: object_comparison = other.object_comparison
		do
			Result := is_empty
			if not other.is_empty and count <= other.count then
				from
					start
				until
					off or else not other.has (item)
				loop
					forth
				end
				Result := off
			end
		end

	is_superset alias "⊇" (other: SET [G]): BOOLEAN
		do
			Result := other ⊆ Current
		end

feature -- Element change

	extend (v: G)
		do
			if not has (v) then
				put_last (v)
			end
		end

	put (v: G)
		do
			extend (v)
		end

	merge (other: CONTAINER [G])
		require
			same_rule: object_comparison = other.object_comparison
		local
			source: LIST [G]
		do
			source := other.linear_representation
			from
				source.start
			until
				source.off
			loop
				extend (source.item)
				source.forth
			end
		end

feature -- Removal

	prune (v: G)
		do
			start
			Precursor (v)
		end

	subtract (other: SET [G])
		require
			same_rule: object_comparison = other.object_comparison
		do
			if not is_empty and not other.is_empty then
				keep (other, False)
			end
		end

	intersect (other: SET [G])
		require
			same_rule: object_comparison = other.object_comparison
		do
			if other.is_empty then
				wipe_out
			else
				keep (other, True)
			end
		end

feature {NONE} -- Implementation

	keep (other: SET [G]; is_shared: BOOLEAN)
		do
			from
				start
				other.start
			until
				off
			loop
				if other.has (item) = is_shared then
					forth
				else
					remove
				end
			end
		end

end
