note
	description: "Stacks without a bound. A traversal starts at the top."

class
	LINKED_STACK [G]

inherit
	STACK [G]

	LINKED_LIST [G]
		rename
			item as ll_item, remove as ll_remove, put as ll_put, force as ll_force, replace as ll_replace, append as ll_append, readable as ll_readable, writable as ll_writable
		undefine
			fill
		redefine
			extend, linear_representation, copy, is_equal
		end

create
	make, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

feature -- Access

	item: G
		do
			Result := first
		end

	linear_representation: ARRAYED_LIST [G]
		do
			create Result.make_from_iterable (Current)
		end

	is_equal (other: like Current): BOOLEAN
		do
			if count > 1 and count = other.count and other /= Current then
				refuse_depth
			end
			Result := Precursor {LINKED_LIST} (other)
		end

feature -- Element change

	extend (v: G)
		do
			put_front (v)
		end

	replace (v: G)
			-- As in EiffelBase, this is not the top if items have been put since a `remove`.
		do
			put_i_th (v, index.max (1).min (count))
		end

	remove
		do
			start
			ll_remove
		end

	copy (other: like Current)
		do
			if other.count > 1 and other /= Current then
				refuse_depth
			end
			Precursor {LINKED_LIST} (other)
		end

feature {NONE} -- Implementation

	refuse_depth
		external
			"copying or comparing a linked stack of several items, where EiffelBase looks only at the top"
		end

end
