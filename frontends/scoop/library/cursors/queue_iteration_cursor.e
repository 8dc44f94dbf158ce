note
	description: "Positions in a traversal of an arrayed queue."

class
	QUEUE_ITERATION_CURSOR [G]

inherit
	ITERATION_CURSOR [G]

create
	make

feature {NONE} -- Initialization

	make (a_target: like target)
		do
			target := a_target
			stamp := target.new_stamp
			count := target.count
		end

feature -- Access

	item: G
		do
			if stamp /= target.stamp then
				refuse_change
			end
			Result := target.row [position]
		end

	after: BOOLEAN
		do
			Result := position = count
		end

feature -- Cursor movement

	forth
		do
			position := position + 1
		end

feature {NONE} -- Implementation

	target: ARRAYED_QUEUE [G]

	stamp: ANY

	position, count: INTEGER

	refuse_change
		external
			"a traversal of an arrayed queue that changes meanwhile"
		end

end
