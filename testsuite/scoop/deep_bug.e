-- Too deep and too wide for breadth: only a random run gets there.
-- check: => contract
-- says: below_limit
class APP create make feature
	make
		local
			log: separate LOG
			writer: separate WRITER
		do
			create log
			across 1 |..| 12 as i loop
				create writer.make (i.item, log)
				separate writer as w do w.live end
			end
		end
end
class LOG feature
	digest, count: INTEGER
	add (n: INTEGER) do digest := (digest * 31 + n) \\ 1_000_003; count := count + 1 end
invariant
	below_limit: count < 200 or digest < 0
end
class WRITER create make feature
	id: INTEGER
	log: separate LOG
	make (n: INTEGER; l: separate LOG) do id := n; log := l end
	live do across 1 |..| 20 as i loop separate log as l do l.add (id) end end end
end
