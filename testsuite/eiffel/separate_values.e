-- run:
-- out: hello! 1 2 False True
-- out: 5
-- check: => safe
class APP create make feature
	make
		local
			active, passive: separate STORE
		do
			create active; create <NONE> passive
			use (active, passive)
		end

	use (active, passive: separate STORE)
		local
			pair: PAIR
			own: separate STORE
		do
			active.keep ("hello")
			pair.set (1)
			passive.take (pair)
			create {STORE} own
			print ((create {STRING}.make_from_separate (active.text)) + " " + pair.left.out + " " + passive.pair.left.out)
			print (" " + (attached {STORE} active).out + " " + (attached {STORE} own).out + "%N")
			separate agent active.add (2, ?) as add do print (add (3).out + "%N") end
		end
end

class STORE feature
	text: STRING
	pair: PAIR
	keep (other: separate STRING) do create text.make_from_separate (other); text.append ("!") end
	take (other: PAIR) do other.set (2); pair := other end
	add (a, b: INTEGER): INTEGER do Result := a + b end
end

expanded class PAIR feature
	left: INTEGER
	set (value: INTEGER) do left := value end
end
