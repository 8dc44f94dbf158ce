note
	description: "How the operating system spells paths."

class
	OPERATING_ENVIRONMENT

feature -- Access

	directory_separator: CHARACTER = '/'

	current_directory_name_representation: STRING = "."

end
