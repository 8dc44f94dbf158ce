note
	description: "Marks on unfinished code."

class
	REFACTORING_HELPER

feature -- Markers

	fixme, to_implement (comment: READABLE_STRING_GENERAL)
		do
		end

	to_implement_assertion (comment: READABLE_STRING_GENERAL): BOOLEAN
		do
			Result := True
		end

end
