note
	description: "Priority queues in a binary heap, which does not keep equal items in order."

class
	HEAP_PRIORITY_QUEUE [G -> COMPARABLE]

inherit
	PRIORITY_QUEUE [G]
		redefine
			extendible, copy, is_equal, linear_representation
		end

	RESIZABLE [G]

create
	make, make_from_iterable

convert
	make_from_iterable ({ARRAY [G]})

feature -- Initialization

	make (n: INTEGER)
		do
			create heap.make_empty (n)
		end

	make_from_iterable (other: ITERABLE [G])
		local
			items: ARRAYED_LIST [G]
		do
			create items.make_from_iterable (other)
			make (items.count)
			fill (items)
		end

feature -- Access

	item: G
		do
			Result := heap [0]
		end

	count: INTEGER
		do
			Result := heap.count
		end

	capacity: INTEGER
		do
			Result := heap.capacity
		end

	new_cursor: ITERATION_CURSOR [G]
		do
			Result := heap.new_cursor
		end

	linear_representation: ARRAYED_LIST [G]
		local
			rest: like Current
		do
			create Result.make (count)
			from
				rest := twin
			until
				rest.is_empty
			loop
				Result.extend (rest.item)
				rest.remove
			end
		end

feature -- Status

	extendible: BOOLEAN
		do
			Result := not full
		end

	is_equal (other: like Current): BOOLEAN
		local
			mine, theirs: LIST [G]
		do
			mine := linear_representation
			theirs := other.linear_representation
			Result := count = other.count and object_comparison = other.object_comparison
			Result := Result and ∀ i: 1 |..| count ¦ matches (mine [i], theirs [i])
		end

feature -- Element change

	extend (v: G)
		local
			hole: INTEGER
		do
			hole := count
			heap.extend (v)
			from
			until
				hole = 0 or else not precedes (heap [(hole - 1) // 2], v)
			loop
				heap [hole] := heap [(hole - 1) // 2]
				hole := (hole - 1) // 2
			end
			heap [hole] := v
		end

	remove
		local
			hole, child: INTEGER
			sinking: G
		do
			sinking := heap [count - 1]
			heap.remove_tail (1)
			from
				child := greater_child (0)
			until
				child >= count or else not precedes (sinking, heap [child])
			loop
				heap [hole] := heap [child]
				hole := child
				child := greater_child (hole)
			end
			if not is_empty then
				heap [hole] := sinking
			end
		end

	prune (v: G)
		local
			rest: ARRAYED_LIST [G]
		do
			if has (v) then
				create rest.make_from_iterable (heap)
				if object_comparison then
					rest.compare_objects
				end
				rest.prune (v)
				wipe_out
				across rest is x loop
					extend (x)
				end
			end
		end

	prune_all (v: G)
		do
			from
			until
				not has (v)
			loop
				prune (v)
			end
		end

	wipe_out
		do
			heap.wipe_out
		end

	copy (other: like Current)
		do
			if other /= Current then
				standard_copy (other)
				heap := heap.twin
			end
		end

feature -- Resizing

	grow (n: INTEGER)
		do
			if n > capacity then
				heap := heap.resized_area (n)
			end
		end

	trim
		do
			heap := heap.aliased_resized_area (count)
		end

feature {NONE} -- Implementation

	heap: SPECIAL [G]

	replace (v: G)
		do
			check
				replaceable: False
			end
		end

	precedes (a, b: G): BOOLEAN
		do
			Result := b /= Void and then (a = Void or else a < b)
		end

	greater_child (parent: INTEGER): INTEGER
		do
			Result := 2 * parent + 1
			if Result + 1 < count and then precedes (heap [Result], heap [Result + 1]) then
				Result := Result + 1
			end
		end

end
