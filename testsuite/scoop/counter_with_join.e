-- Increments commute, although the root tells the workers apart and checks their total.
-- check: => safe
-- check: -D is_atomic=False -D workers=2 => contract
class APP create make feature
	workers: INTEGER = 10
	make
		local
			counter: separate COUNTER
			crew: ARRAYED_LIST [separate WORKER]
		do
			create counter
			create crew.make (workers)
			across 1 |..| workers as i loop crew.extend (create {separate WORKER}.make (counter)) end
			across crew as member loop separate member.item as w do w.live end end
			across crew as member loop join (member.item) end
			separate counter as c do check total: c.value = 6 * workers end end
		end
	join (worker: separate WORKER) require worker.is_done do end
end
class COUNTER feature
	value: INTEGER
	put (n: INTEGER) do value := n end
end
class WORKER create make feature
	is_atomic: BOOLEAN = True
	counter: separate COUNTER
	is_done: BOOLEAN
	make (c: separate COUNTER) do counter := c end
	live
		local
			seen: INTEGER
		do
			across 1 |..| 6 as i loop
				separate counter as c do seen := c.value; if is_atomic then c.put (seen + 1) end end
				if not is_atomic then separate counter as c do c.put (seen + 1) end end
			end
			is_done := True
		end
end
