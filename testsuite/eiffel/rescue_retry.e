-- run:
-- out: try 1, try 2, try 3, done
-- check: => safe
class APP create make feature
	make
		local
			failures: INTEGER
		do
			print ("try " + (failures + 1).out + ", ")
			fail_if (failures < 2)
			print ("done%N")
		rescue
			failures := failures + 1
			retry
		end

	fail_if (wanted: BOOLEAN)
		do
			if wanted then {EXCEPTIONS}.raise ("failed") end
		rescue
			do_nothing
		end
end
