-- Garbage objects and regions are collected, so the state space is finite.
-- check: --root APP.make => safe
-- check: --root RELAY.start => safe
class APP create make feature
	last: detachable separate BOX
	make
		local
			box: separate BOX
		do
			from until False loop
				create box
				separate box as b do b.put (create {ARRAY [INTEGER]}.make_filled (1, 1, 3)) end
				last := box
			end
		end
end
class BOX feature
	item: detachable separate ANY
	put (new: separate ANY) do item := new end
end
class RELAY create start, pass_on feature
	start do pass_on (0) end
	pass_on (lap: INTEGER)
		local
			next: separate RELAY
		do
			create next.pass_on ((lap + 1) \\ 3)
		end
end
