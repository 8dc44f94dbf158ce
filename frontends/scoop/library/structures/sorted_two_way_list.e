note
	description: "Lists in ascending order."

class
	SORTED_TWO_WAY_LIST [G -> COMPARABLE]

inherit
	TWO_WAY_LIST [G]
		redefine
			extend, prune_all, put_copied
		end

create
	make, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

feature -- Access

	min: G
		do
			Result := first
		end

	max: G
		do
			Result := last
		end

	median: G
		require
			not_empty: not is_empty
		do
			Result := i_th ((count + 1) // 2)
		end

	sorted: BOOLEAN
		do
			Result := ∀ i: 2 |..| count ¦ i_th (i - 1) <= i_th (i)
		end

feature -- Cursor movement

	search_after (v: G)
		do
			from
				start
			until
				after or else v <= item
			loop
				forth
			end
		end

	search_before (v: G)
		do
			from
				finish
			until
				before or else v >= item
			loop
				back
			end
		end

feature -- Element change

	extend (v: G)
			-- `v` goes before the items that are equal to it.
		do
			search_after (v)
			insert_at (v, index)
			set_index (index)
		end

	merge (other: LIST [G])
		do
			from
				other.start
			until
				other.off
			loop
				extend (other.item)
				other.forth
			end
		end

	prune_all (v: G)
		do
			from
				start
				search (v)
			until
				off or else v < item
			loop
				remove
			end
			set_index (count + 1)
		end

feature {NONE} -- Implementation

	put_copied (v: G)
		do
			extend (v)
		end

end
