-- Reserving a passive region blocks under every model, so the order of reservations matters.
-- check: => deadlock
class APP create make feature
	make
		local
			a, b: separate SHELF
			porter: separate PORTER
		do
			create <NONE> a; create <NONE> b; create porter.make (b, a)
			separate porter as p do p.carry end
			separate a as x do separate b as y do y.fill; check y.is_full end end end
		end
end
class SHELF feature
	is_full: BOOLEAN
	fill do is_full := True end
end
class PORTER create make feature
	source, target: separate SHELF
	make (s, t: separate SHELF) do source := s; target := t end
	carry do separate source as s do separate target as t do t.fill end end end
end
