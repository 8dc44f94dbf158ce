-- Retrying would make the condition true, but nothing wakes the client to retry.
-- check: => deadlock
class APP create make feature
	make local counter: separate COUNTER do create counter; pass (counter) end
	pass (counter: separate COUNTER) require counter.next > 2 do end
end
class COUNTER feature
	count: INTEGER
	next: INTEGER do count := count + 1; Result := count end
end
