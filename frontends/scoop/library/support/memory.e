note
	description: "Control of the garbage collector, which a program cannot observe."

class
	MEMORY

feature -- Control

	collect, full_collect, full_coalesce, collection_on, collection_off
		do
		end

	allocate_fast, allocate_compact, allocate_tiny
		do
		end

end
