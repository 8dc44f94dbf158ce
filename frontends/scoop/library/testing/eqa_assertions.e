note
	description: "The assertions of AutoTest. One that fails raises an exception."

class
	EQA_ASSERTIONS

feature -- Assertions

	frozen assert (tag: READABLE_STRING_GENERAL; holds: BOOLEAN)
		require
			a_tag_not_void: tag /= Void
		do
			last_assertion_failed := not holds
			if holds then
				on_satisfaction (tag)
			else
				on_violation (tag)
				{EXCEPTIONS}.raise (tag)
			end
		end

	disassert (tag: READABLE_STRING_GENERAL; fails: BOOLEAN)
		do
			assert (tag, not fails)
		end

	last_assertion_failed: BOOLEAN

feature -- Events

	on_violation, on_satisfaction (tag: READABLE_STRING_GENERAL)
		do
		end

end
