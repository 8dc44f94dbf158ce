note
	description: "Exceptions as objects."

class
	EXCEPTION

feature -- Access

	description: detachable READABLE_STRING_32

	message: detachable STRING
		do
			if attached description as text then
				Result := text.out
			end
		end

	original: EXCEPTION
		do
			Result := Current
		end

	trace: detachable STRING_32
			-- A real one also lists the calls and their addresses.
		do
			if was_raised then
				Result := generator.to_string_32
			end
		end

feature -- Element change

	set_description, set_message (text: detachable READABLE_STRING_GENERAL)
		do
			description := Void
			if text /= Void then
				description := text.to_string_32.twin
			end
		end

feature -- Control

	raise
		do
			was_raised := True
			if {PRIMITIVES}.tracks_exceptions then
				{EXCEPTION_STATE}.set_raised (Current)
			end
			{PRIMITIVES}.raise
		end

feature {NONE} -- Implementation

	was_raised: BOOLEAN

end
