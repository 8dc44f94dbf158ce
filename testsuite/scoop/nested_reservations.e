-- check: --runtime rq => deadlock
-- says: waits in TAKER.inner
-- says: held by TAKER#
-- check: --runtime qoq => safe
-- check: --runtime qoq -D asks=True => deadlock
-- says: to serve its call
-- check: --runtime bag => deadlock
-- check: --runtime rq --no-reduce => deadlock
-- check: --property contract => safe
class APP create make feature
	make
		local
			a, b: separate THING
			one, other: separate TAKER
		do
			create a; create b
			create one.make (a, b); create other.make (b, a)
			separate one as x, other as y do x.take; y.take end
		end
end
class THING feature weight: INTEGER end
class TAKER create make feature
	asks: BOOLEAN = False
	first, second: separate THING
	make (a, b: separate THING) do first := a; second := b end
	take do outer (first) end
	outer (thing: separate THING) do weigh (thing); inner (second) end
	inner (thing: separate THING) do weigh (thing) end
	weigh (thing: separate THING) do if asks then print (thing.weight) end end
end
