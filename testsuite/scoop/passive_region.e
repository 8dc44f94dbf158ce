-- Reserving a passive region blocks under every model.
-- check: --runtime qoq => deadlock
-- says: to reserve THING#
class APP create make feature
	make
		local
			a, b: separate THING
			one, other: separate TAKER
		do
			create <NONE> a; create <NONE> b
			create one.make (a, b); create other.make (b, a)
			separate one as x, other as y do x.take; y.take end
		end
end
class THING end
class TAKER create make feature
	first, second: separate THING
	make (a, b: separate THING) do first := a; second := b end
	take do separate first as a do separate second as b do end end end
end
