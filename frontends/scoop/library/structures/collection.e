note
	description: "Containers that items can be added to."

deferred class
	COLLECTION [G]

inherit
	CONTAINER [G]

feature -- Status

	extendible: BOOLEAN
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
		do
			across other.linear_representation is x loop
				extend (x)
			end
		end

	wipe_out
		deferred
		end

end
