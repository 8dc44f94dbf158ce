note
	description: "The exceptions that programs define."

class
	DEVELOPER_EXCEPTION

inherit
	EXCEPTION

end
