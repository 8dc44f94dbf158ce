-- Two processors wait for each other while a third never stops.
-- check: => deadlock
-- check: -D crosses=False => safe
class APP create make feature
	crosses: BOOLEAN = True
	make
		local
			a, b: separate TOOL
			one, two: separate WORKER
			spinner: separate SPINNER
		do
			create a; create b; create spinner; create one.make (a, b)
			if crosses then create two.make (b, a) else create two.make (a, b) end
			separate spinner as s, one as x, two as y do s.spin; x.work; y.work end
		end
end
class TOOL feature is_sharp: BOOLEAN end
class SPINNER feature spin do from until False loop end end end
class WORKER create make feature
	first, second: separate TOOL
	make (f, s: separate TOOL) do first := f; second := s end
	work
		do
			separate first as f do
				if not f.is_sharp then separate second as s do check not s.is_sharp end end end
			end
		end
end
