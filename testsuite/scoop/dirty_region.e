-- run:
-- out: rescued
-- out: served
-- check: => safe
-- run: -D asks=False
-- exit: 1
-- says: loses an exception
-- check: -D asks=False => exception
-- check: -D asks=False --property deadlock => safe
class APP create make feature
	asks: BOOLEAN = True
	make local server: separate SERVER do create server; use (server) end
	use (server: separate SERVER)
		local
			tried: BOOLEAN
		do
			if tried then
				server.say ('s')
			else
				server.fail
				server.say ('k')
				if asks then print (server.answer) end
			end
		rescue
			print ("rescued%N")
			tried := True
			retry
		end
end
class SERVER feature
	answer: INTEGER
	fail do {EXCEPTIONS}.raise ("no") end
	say (code: CHARACTER) do if code = 's' then print ("served%N") else print ("not skipped%N") end end
end
