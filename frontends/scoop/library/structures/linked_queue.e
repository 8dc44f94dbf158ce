note
	description: "Queues without a bound."

class
	LINKED_QUEUE [G]

inherit
	QUEUE [G]

create
	make

feature -- Initialization

	make
		do
			wipe_out
		end

end
