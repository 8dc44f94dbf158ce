note
	description: "Lists of procedures that are called together."

class
	ACTION_SEQUENCE [EVENT_DATA -> TUPLE]

inherit
	LIST [PROCEDURE [EVENT_DATA]]

feature -- Calls

	call (data: detachable EVENT_DATA)
		do
			across linear_representation is action loop
				action.call (data)
			end
		end

end
