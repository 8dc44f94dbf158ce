-- check: => safe
class APP inherit EXECUTION_ENVIRONMENT create make feature
	make
		local
			now: TIME
		do
			create now.make_now
			print ("It is " + now.hour.out + "%N")
			sleep (now.milli_second)
		end
end
