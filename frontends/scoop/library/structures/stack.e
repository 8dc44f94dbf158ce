note
	description: "Last in, first out."

deferred class
	STACK [G]

inherit
	DISPENSER [G]
		redefine
			fill
		end

feature -- Element change

	fill (other: CONTAINER [G])
			-- The first item of `other` ends up on top.
		local
			source: LIST [G]
			items: ARRAYED_LIST [G]
		do
			source := other.linear_representation
			create items.make (0)
			from
				source.start
			until
				source.off
			loop
				items.extend (source.item)
				source.forth
			end
			from
				items.finish
			until
				items.off or not extendible
			loop
				extend (items.item)
				items.back
			end
		end

end
