-- Where the embedded library cannot do as EiffelBase does, there is no proof.
-- check: => safe
-- check: -D case=1 => unknown
-- says: class LOGGED_LIST, which changes how
-- check: -D case=2 => unknown
-- says: an arrayed queue that changes meanwhile
-- check: -D case=3 => unknown
-- says: feature `capacity` of STRING_8
-- check: -D case=4 => unknown
-- says: whether STRING_8 is a CONTAINER
class APP create make feature
	case: INTEGER = 0

	make
		local
			queue: ARRAYED_QUEUE [INTEGER]
			anything: ANY
		do
			create queue.make (2); queue.put (1); queue.put (2)
			anything := "text"
			inspect case
			when 1 then (create {LOGGED_LIST}.make (1)).force (1)
			when 2 then across queue is x loop queue.put (x) end
			when 3 then print (("text").capacity)
			when 4 then print (attached {CONTAINER [CHARACTER]} anything)
			else
			end
		end
end

class LOGGED_LIST inherit ARRAYED_LIST [INTEGER] redefine extend end create make feature
	extend (v: INTEGER) do print (v); Precursor (v) end
end
