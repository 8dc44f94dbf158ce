-- check: -D calls=False => safe
-- check: -D calls=True => unknown
class APP create make feature
	calls: BOOLEAN = False
	make do if calls then foreign end end
	foreign external "C" end
end
