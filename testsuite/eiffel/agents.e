-- run:
-- out: 7 12 3
-- out: 1;2;3;
-- out: True False
-- out: first second
class APP create make feature
	make
		local
			add: FUNCTION [INTEGER, INTEGER, INTEGER]
			add_ten: FUNCTION [TUPLE [INTEGER], INTEGER]
			length: FUNCTION [STRING, INTEGER]
			events: ACTION_SEQUENCE [TUPLE [STRING]]
		do
			add := agent sum
			add_ten := agent sum (10, ?)
			length := agent {STRING}.count
			print (add (3, 4).out + " " + add_ten.item ([2]).out + " " + length ("abc").out + "%N")
			(1 |..| 3).do_all (agent (i: INTEGER; tail: STRING) do print (i.out + tail) end (?, ";"))
			print ("%N" + (<<1, 2>>).for_all (agent is_small).out + " " + (<<9>>).there_exists (agent is_small).out)
			create events
			events.extend (agent (gap: STRING) do print ("%Nfirst" + gap) end)
			events.extend (agent (gap: STRING) do print ("second%N") end)
			events.call ([" "])
		end

	sum (a, b: INTEGER): INTEGER do Result := a + b end

	is_small (n: INTEGER): BOOLEAN do Result := n < 5 end
end
