note
	description: "Containers that items can be added to."

deferred class
	COLLECTION [G]

inherit
	CONTAINER [G]

feature -- Status

	extendible, prunable: BOOLEAN
		do
			Result := True
		end

feature -- Element change

	extend (v: G)
		require
			extendible: extendible
		deferred
		end

	fill (other: CONTAINER [G])
		require
			extendible: extendible
		local
			source: LIST [G]
		do
			source := other.linear_representation
			from
				source.start
			until
				not extendible or else source.off
			loop
				extend (source.item)
				source.forth
			end
		end

	wipe_out
		deferred
		end

end
