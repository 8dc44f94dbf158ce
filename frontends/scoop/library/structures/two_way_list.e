note
	description: "Lists that can be traversed both ways."

class
	TWO_WAY_LIST [G]

inherit
	LINKED_LIST [G]
		redefine
			is_two_way, merge_right
		end

create
	make, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

feature -- Element change

	merge_right (other: like Current)
		do
			if islast and other.is_empty then
				refuse_empty_merge
			end
			Precursor (other)
		end

feature {NONE} -- Implementation

	is_two_way: BOOLEAN
		do
			Result := True
		end

	refuse_empty_merge
		external
			"`merge_right` of an empty list at the end of a two-way list, where EiffelBase loses the last cell"
		end

end
