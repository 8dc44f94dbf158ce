-- Under rq the door is the lock that makes the two visits exclusive. Under qoq taking it does not
-- block, so both visitors get in.
-- check: --runtime rq => safe
-- check: => deadlock
-- says: under qoq
-- says: rq: safe
class APP create make feature
	make
		local
			door, a, b: separate ROOM
			one, other: separate VISITOR
		do
			create door; create a; create b
			create one.make (door, a, b); create other.make (door, b, a)
			separate one as x, other as y do x.visit; y.visit end
		end
end
class ROOM feature size: INTEGER end
class VISITOR create make feature
	door, first, second: separate ROOM
	seen: INTEGER
	make (d, a, b: separate ROOM) do door := d; first := a; second := b end
	visit
		do
			separate door as d do
				separate first as a do
					seen := a.size
					separate second as b do seen := b.size end
				end
			end
		end
end
