-- The list is made again for ever, so the state space is finite only if garbage goes.
-- check: => safe
-- check: -D steps=3 => void-call
class APP create make feature
	steps: INTEGER = 2
	make
		local
			node: detachable NODE
			i: INTEGER
		do
			from until False loop
				create node.make (create {NODE}.make (create {NODE}.make (Void)))
				from i := 0 until i = steps loop node := node.next; i := i + 1 end
				check node.next = Void end
			end
		end
end
class NODE create make feature
	next: detachable NODE
	make (n: detachable NODE) do next := n end
end
