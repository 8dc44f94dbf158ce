-- The same clause waits for a new reservation, and fails for one that the caller holds.
-- check: => deadlock
-- says: waits in APP.need
-- check: -D holds_first=True => contract
-- says: is_open
class APP create make feature
	holds_first: BOOLEAN = False
	make
		local
			gate: separate GATE
		do
			create gate
			if holds_first then separate gate as g do need (g) end else need (gate) end
		end
	need (gate: separate GATE) require is_open: gate.is_open do end
end
class GATE feature is_open: BOOLEAN end
