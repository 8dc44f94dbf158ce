note
	description: "First in, first out."

deferred class
	QUEUE [G]

inherit
	DISPENSER [G]

end
