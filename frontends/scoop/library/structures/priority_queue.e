note
	description: "The greatest item comes out first."

deferred class
	PRIORITY_QUEUE [G -> PART_COMPARABLE]

inherit
	DISPENSER [G]
		redefine
			extend
		end

feature -- Element change

	extend (v: G)
		local
			i: INTEGER
		do
			from
				i := count
			until
				i = 0 or else not (i_th (i) < v)
			loop
				i := i - 1
			end
			insert_at (v, i + 1)
		end

end
