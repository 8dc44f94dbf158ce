-- check: --timeout 0.2 => unknown
-- says: time limit
-- says: -D APP.steps=1000000000
-- check: --depth 3 => unknown
-- says: depth limit
-- check: --depth 30 -D steps=3 => safe
-- check: --max-memory 60M --property contract => unknown
-- says: memory limit
-- check: -D recurses=True => unknown
-- says: calls nest deeper
class APP create make feature
	steps: INTEGER = 1_000_000_000
	recurses: BOOLEAN = False
	make
		local
			i: INTEGER
			other: separate ANY
		do
			if recurses then make end
			create other
			from until i = steps loop separate other as o do i := i + 1 end end
		end
end
