-- check: => safe
-- check: -D signals=1 => deadlock
class APP create make feature
	signals: INTEGER = 2
	make
		local
			gate: separate GATE
			one, two: separate RUNNER
			i: INTEGER
		do
			create gate; create one.make (gate); create two.make (gate)
			separate one as x, two as y do x.run; y.run end
			from until i = signals loop separate gate as g do g.signal end; i := i + 1 end
		end
end
class GATE feature
	permits: INTEGER
	signal do permits := permits + 1 end
	take do permits := permits - 1 end
invariant permits >= 0
end
class RUNNER create make feature
	gate: separate GATE
	make (g: separate GATE) do gate := g end
	run do pass (gate) end
	pass (g: separate GATE) require g.permits > 0 do g.take end
end
