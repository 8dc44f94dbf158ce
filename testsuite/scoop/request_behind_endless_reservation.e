-- Under `qoq` nobody blocks, but a client that never ends its reservation keeps the bell from others.
-- check: --runtime qoq => deadlock
-- says: to get to its pending request BELL.ring, held by
-- check: --runtime qoq -D holds_on=False => safe
class APP create make feature
	holds_on: BOOLEAN = True

	make
		local
			bell: separate BELL
			guest: separate GUEST
		do
			create bell
			create guest.make (bell)
			separate bell as held, guest as other do
				other.visit
				from until not holds_on loop held.ring; print (held.is_loud) end
			end
		end
end

class GUEST create make feature
	bell: separate BELL
	make (a_bell: separate BELL) do bell := a_bell end
	visit do separate bell as it do it.ring end end
end

class BELL feature
	is_loud: BOOLEAN
	ring do end
end
