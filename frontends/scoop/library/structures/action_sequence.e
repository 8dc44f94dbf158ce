note
	description: "Lists of procedures that are called together."

class
	ACTION_SEQUENCE [EVENT_DATA -> detachable TUPLE]

inherit
	ARRAYED_LIST [PROCEDURE [EVENT_DATA]]
		redefine
			default_create
		end

create
	default_create

feature {NONE} -- Initialization

	default_create
		do
			make (0)
		end

feature -- Calls

	call (data: detachable EVENT_DATA)
		do
			across area.twin is action loop
				action.call (data)
			end
		end

end
