class APP create make feature
	mode: INTEGER = 0
	make
		local
			n: INTEGER
		do
			io.read_integer
			n := io.last_integer
			print (n)
			{EXECUTION_ENVIRONMENT}.sleep (n)
			if mode = 1 then check rare: n /= 123_456 end end
			if mode = 2 then check common: n /= 3 end end
		end
end
