-- check: => error
-- says: the formal argument of type NODE must be separate too
class APP create make feature
	make do link (create {separate NODE}, create {separate NODE}) end
	link (first, second: separate NODE) do first.set_next (second) end
end

class NODE feature
	next: detachable NODE
	set_next (other: NODE) do next := other end
end
