note
	description: "Queues of a fixed capacity."

class
	BOUNDED_QUEUE [G]

inherit
	ARRAYED_QUEUE [G]
		redefine
			extendible
		end

create
	make

feature -- Status

	extendible: BOOLEAN
		do
			Result := not full
		end

end
