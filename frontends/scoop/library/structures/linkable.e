note
	description: "Cells with a right neighbor."

class
	LINKABLE [G]

inherit
	CELL [G]

create
	put

feature -- Access

	right: detachable like Current

feature -- Element change

	put_right (other: detachable like Current)
		do
			right := other
		end

	forget_right
		do
			right := Void
		end

end
