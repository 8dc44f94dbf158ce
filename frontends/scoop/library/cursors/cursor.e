note
	description: "Positions in a structure, to come back to."

class
	CURSOR

feature {NONE} -- Implementation

	index: INTEGER

	cell: detachable ANY
			-- In a linked list, where an `index` without a cell is 0 for before and 1 for after.

	make (an_index: INTEGER; a_cell: detachable ANY)
		do
			index := an_index
			cell := a_cell
		end

end
