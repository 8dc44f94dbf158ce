-- check: => deadlock
-- says: WAITER#1 waits in WAITER.pass
-- says: reaches_goal
-- check: --no-reduce => deadlock
-- check: -D goal=2 => safe
-- check: -D goal=2 --no-reduce --runtime rq => safe
-- check: -D goal=2 --ltl 'F some(WAITER: passed)' => ltl
-- says: for ever
-- check: -D goal=2 --ltl 'F some(WAITER: passed)' --fair => ltl
-- Under qoq the turner's queue can grow without end, yet the bad run is found.
-- check: -D goal=2 --runtime qoq --ltl 'G all(DIAL: position < 2)' => ltl
-- check: -D goal=2 --ctl 'AG EF some(WAITER: passed)' --runtime rq => safe
class APP create make feature
	make
		local
			dial: separate DIAL
			turner: separate TURNER
			waiter: separate WAITER
		do
			create dial; create turner.make (dial); create waiter.make (dial)
			separate turner as t, waiter as w do t.live; w.live end
		end
end
class DIAL feature
	position: INTEGER
	turn do position := (position + 1) \\ 3 end
end
class TURNER create make feature
	dial: separate DIAL
	make (d: separate DIAL) do dial := d end
	live do from until False loop separate dial as d do d.turn end end end
end
class WAITER create make feature
	goal: INTEGER = 7
	dial: separate DIAL
	passed: BOOLEAN
	make (d: separate DIAL) do dial := d end
	live do pass (dial) end
	pass (d: separate DIAL) require reaches_goal: d.position = goal do passed := True end
end
