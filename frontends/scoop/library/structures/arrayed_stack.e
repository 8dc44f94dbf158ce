note
	description: "Stacks with a capacity, which they can outgrow. A traversal starts at the bottom."

class
	ARRAYED_STACK [G]

inherit
	STACK [G]

	ARRAYED_LIST [G]
		rename
			item as al_item, remove as al_remove, put as al_put, force as al_force, replace as al_replace, append as al_append, readable as al_readable, writable as al_writable
		undefine
			fill
		redefine
			extend, linear_representation
		end

create
	make, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

feature -- Access

	item: G
		do
			Result := last
		end

	linear_representation: ARRAYED_LIST [G]
			-- From the top down.
		do
			create Result.make_from_iterable (new_cursor.reversed)
		end

feature -- Element change

	extend (v: G)
		do
			put_last (v)
			index := count
		end

	replace (v: G)
		do
			put_i_th (v, count)
		end

	remove
		do
			area.remove_tail (1)
			index := count
		end

end
