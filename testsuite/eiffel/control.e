-- run:
-- out: low low mid high
-- out: 6 True False True
-- out: 3 2 1
-- out: ab
class APP create make feature
	make
		local
			sum: INTEGER
		do
			print (size (1) + " " + size (2) + " " + size (5) + " " + size (10) + "%N")
			⟳ i: 1 |..| 3 ¦ sum := sum + i ⟲
			print (sum.out + " " + (∀ i: <<2, 4>> ¦ i \\ 2 = 0).out + " " + (∃ i: 1 |..| 0 ¦ True).out)
			print (" " + (across <<1, 2>> as c some c.item = 2 end).out + "%N")
			across (1 |..| 3).new_cursor.reversed as c until c.item = 1 loop print (c.item.out + " ") end
			print ("1%N")
			across "ab" is letter loop print (letter) end
			debug print ("never") end
			io.put_new_line
		end

	size (n: INTEGER): STRING
		do
			Result := inspect n when 1, 2 then "low" when 3 .. 9 then "mid" else "high" end
		end
end
