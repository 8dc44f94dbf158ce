-- A supplier that loops for ever never gets to the requests behind its loop.
-- check: => deadlock
-- says: to get to its pending request POLLER.stop
-- check: --runtime bag => deadlock
-- check: --no-reduce -D warm_up=3 => deadlock
-- check: -D asks_to_stop=False => safe
-- check: -D loops=False => safe
class APP create make feature
	asks_to_stop: BOOLEAN = True

	make
		local
			poller: separate POLLER
		do
			create poller
			separate poller as it do
				it.prepare
				it.live
				if asks_to_stop then it.stop end
			end
		end
end

class POLLER feature
	loops: BOOLEAN = True
	warm_up: INTEGER = 5000
	done: BOOLEAN

	prepare do across 1 |..| warm_up is i loop print ("") end end
	live do from until done or not loops loop print (".") end end
	stop do done := True end
end
