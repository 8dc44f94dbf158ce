note
	description: "Positions in a traversal of a table."

class
	HASH_TABLE_ITERATION_CURSOR [G, K -> detachable HASHABLE]

inherit
	TABLE_ITERATION_CURSOR [G, K]

create
	make

feature {NONE} -- Initialization

	make (a_target: like target)
		do
			target := a_target
			start
		end

feature -- Access

	item: G
		do
			Result := target.stored_items [live_position]
		end

	key: K
		do
			Result := target.stored_keys [live_position]
		end

	cursor_index: INTEGER
		local
			earlier: INTEGER
		do
			from
				earlier := -1
			until
				earlier >= position
			loop
				earlier := target.position_after (earlier)
				Result := Result + 1
			end
		end

feature -- Status

	after: BOOLEAN
		do
			Result := position >= target.stored_keys.count
		end

	is_first: BOOLEAN
		do
			Result := position = first_position
		end

	is_last: BOOLEAN
		do
			Result := position = last_position
		end

feature -- Cursor movement

	start
		do
			position := target.position_after (-1)
			first_position := position
			last_position := target.last_position
		end

	forth
		do
			position := target.position_after (position)
		end

feature {NONE} -- Implementation

	target: HASH_TABLE [G, K]

	position, first_position, last_position: INTEGER

	live_position: INTEGER
		do
			if target.is_hole [position] then
				refuse_change
			end
			Result := position
		end

	refuse_change
		external
			"an entry that has been removed under a cursor of its table"
		end

end
