note
	description: "Control of the threads behind processors, which a program cannot observe."

class
	ISE_SCOOP_RUNTIME

feature -- Control

	pin_to_thread
		do
		end

end
