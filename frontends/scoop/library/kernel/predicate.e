note
	description: "Agents with a Boolean result."

class
	PREDICATE [OPEN_ARGS -> detachable TUPLE]

inherit
	FUNCTION [OPEN_ARGS, BOOLEAN]

end
