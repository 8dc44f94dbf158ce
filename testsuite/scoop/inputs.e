-- check: => safe
-- check: -D mode=1 => contract
-- says: reads 123456
-- check: -D mode=1 --engine explicit => unknown
-- says: only some were tried
-- check: -D mode=2 => contract
-- says: reads 3 from
-- run: -D mode=2
-- in: 41
-- out: 41
class APP create make feature
	mode: INTEGER = 0
	make
		local
			n: INTEGER
		do
			io.read_integer
			n := io.last_integer
			print (n)
			{EXECUTION_ENVIRONMENT}.sleep (n & 0xFF)
			if mode = 1 then check rare: n /= 123_456 end end
			if mode = 2 then check common: n /= 3 end end
		end
end
