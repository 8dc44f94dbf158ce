note
	description: "Queues without a bound. As in EiffelBase, a traversal starts at the newest item."

class
	LINKED_QUEUE [G]

inherit
	QUEUE [G]

	LINKED_LIST [G]
		rename
			item as ll_item, remove as ll_remove, put as ll_put, force as ll_force, replace as ll_replace, append as ll_append, readable as ll_readable, writable as ll_writable
		undefine
			fill
		redefine
			make, extend, copy, linear_representation
		end

create
	make, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

feature -- Initialization

	make
		do
			wipe_out
			index := 1
		end

feature -- Access

	item: G
		do
			Result := last
		end

	linear_representation: ARRAYED_LIST [G]
		do
			create Result.make (count)
			across Current is x loop
				Result.put_front (x)
			end
			Result.go_i_th (0)
			index := count + 1
		end

feature -- Element change

	extend (v: G)
		do
			insert_at (v, 1)
			index := count + 1
		end

	replace (v: G)
		do
			put_i_th (v, count)
		end

	remove
		do
			remove_at (count)
			index := count + 1
		end

	copy (other: like Current)
		do
			Precursor {LINKED_LIST} (other)
			set_index (count + 1)
		end

end
