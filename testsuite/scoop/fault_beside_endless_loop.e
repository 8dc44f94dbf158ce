-- A processor that computes for ever hides no one else's fault.
-- check: => void-call
-- says: FAULTY#1
-- check: --property deadlock => safe
class APP create make feature
	make
		local
			spinner: separate SPINNER
			faulty: separate FAULTY
		do
			create spinner; create faulty
			separate spinner as s, faulty as f do f.work; s.spin end
		end
end
class SPINNER feature
	phase: INTEGER
	spin do from until phase < 0 loop phase := (phase + 1) \\ 2 end end
end
class FAULTY feature
	name: detachable STRING
	work
		local
			i: INTEGER
		do
			from until i = 50_000 loop i := i + 1 end
			name.append ("x")
		end
end
