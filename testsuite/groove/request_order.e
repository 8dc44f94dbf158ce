-- check: => safe
-- check: --runtime bag => contract
class APP create make feature
	make local log: separate LOG do create log; write (log) end
	write (log: separate LOG) do log.add (1); log.add (2); log.add (3); check log.digits = 123 end end
end
class LOG feature
	digits: INTEGER
	add (digit: INTEGER) do digits := digits * 10 + digit end
end
