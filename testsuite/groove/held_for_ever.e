-- No cycle of waits: the holder of the lock runs on, and never lets go.
-- check: => deadlock
-- check: -D rounds=16 => safe
class APP create make feature
	rounds: INTEGER = -1
	make
		local
			door: separate DOOR
			guard: separate GUARD
		do
			create door; create guard.make (door)
			separate guard as g do g.hold (rounds) end
			separate door as d do check not d.is_open end end
		end
end
class DOOR feature is_open: BOOLEAN end
class GUARD create make feature
	door: separate DOOR
	make (d: separate DOOR) do door := d end
	hold (rounds: INTEGER)
		local i: INTEGER
		do separate door as d do from until i = rounds loop i := (i + 1) \\ 17 end end end
end
