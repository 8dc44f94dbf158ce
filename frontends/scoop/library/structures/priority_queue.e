note
	description: "The greatest item comes out first."

deferred class
	PRIORITY_QUEUE [G -> PART_COMPARABLE]

inherit
	DISPENSER [G]

end
