note
	description: "Queues with a capacity, which they can outgrow. Equal queues have equal heaps, unlike rings."

class
	ARRAYED_QUEUE [G]

inherit
	QUEUE [G]
		redefine
			copy, is_equal, prunable, linear_representation
		end

	RESIZABLE [G]

create
	make

feature -- Initialization

	make (n: INTEGER)
		require
			non_negative_argument: n >= 0
		do
			create row.make_empty ({INTEGER}.max_value)
			capacity := n
		end

feature -- Access

	item: G
		do
			Result := row [0]
		end

	count: INTEGER
		do
			Result := row.count
		end

	capacity: INTEGER
			-- It steers nothing, so it is sliced away unless a program reads it.

	new_cursor: QUEUE_ITERATION_CURSOR [G]
		do
			create Result.make (Current)
		end

	linear_representation: ARRAYED_LIST [G]
		do
			create Result.make_from_iterable (row)
		end

feature -- Status

	off: BOOLEAN
		do
			Result := is_empty
		end

	prunable: BOOLEAN = False

	is_equal (other: like Current): BOOLEAN
		do
			if other.may_wrap and count = other.count and count > 1 then
				refuse_comparison
			end
			Result := has_same_row (other)
		end

feature -- Element change

	extend (v: G)
		do
			capacity := capacity + full.to_integer * additional_space
			row.extend (v)
			stamp := Void
		end

	replace (v: G)
		do
			row.put (v, 0)
		end

	remove
		do
			row.remove_head (1)
			may_wrap := not is_empty
			stamp := Void
		end

	wipe_out
		do
			row.wipe_out
			may_wrap := False
			stamp := Void
		end

	copy (other: like Current)
		do
			if other /= Current then
				standard_copy (other)
				row := row.twin
				stamp := Void
			end
		end

feature -- Resizing

	grow (n: INTEGER)
		do
			capacity := capacity.max (n)
			stamp := Void
		end

	trim
		do
			capacity := count
			stamp := Void
		end

feature {NONE} -- Implementation

	row: SPECIAL [G]

	may_wrap: BOOLEAN
			-- May the items wrap around the end of the real queue's ring?

	stamp: detachable ANY
			-- What cursors hold. Each change drops it.

	new_stamp: ANY
		do
			if stamp = Void then
				create stamp
			end
			Result := stamp
		end

	refuse_comparison
		external
			"`is_equal` on an arrayed queue after a `remove`, where EiffelBase can read past its ring"
		end

end
