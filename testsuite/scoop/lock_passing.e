-- A command that is given a controlled object is synchronous, and may call back.
-- run:
-- out: helper starts
-- out: callback
-- out: helper ends
-- out: after 1
-- check: => safe
-- check: --runtime bag => contract
class APP create make feature
	make
		local
			helper: separate HELPER
			store: separate STORE
		do
			create helper; create store
			work (helper, store)
		end
	work (helper: separate HELPER; store: separate STORE)
		do
			helper.help (Current, store)
			print ("after " + store.count.out + "%N")
			check was_synchronous: was_called and store.count = 1 end
		end
	was_called: BOOLEAN
	call_back do print ("callback%N"); was_called := True end
end
class STORE feature
	count: INTEGER
	add do count := count + 1 end
end
class HELPER feature
	help (client: separate APP; store: separate STORE)
		do
			print ("helper starts%N")
			client.call_back
			store.add
			print ("helper ends%N")
		end
end
