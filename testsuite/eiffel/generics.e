-- run:
-- out: 7 pear
-- out: 7 8
-- out: ada 37 2
-- out: True False
class APP create make feature
	make
		local
			numbers: BEST [INTEGER]
			words: BEST [STRING]
			anything: BEST [COMPARABLE]
			person: TUPLE [name: STRING; age: INTEGER]
			one, other: ANY
		do
			create numbers.make (3); numbers.offer (7); numbers.offer (5)
			create words.make ("apple"); words.offer ("pear")
			print (numbers.item.out + " " + words.item + "%N")
			anything := numbers
			if attached {INTEGER} anything.item as n then
				print (anything.item.out + " " + (n + 1).out + "%N")
			end
			person := ["ada", 36]
			person.age := person.age + 1
			print (person.name + " " + person.age.out + " " + person.count.out + "%N")
			one := 1; other := 1
			print ((one = other).out + " " + (one = "1").out + "%N")
		end
end

class BEST [G -> COMPARABLE] create make feature
	item: G
	make (first: G) do item := first end
	offer (candidate: like item) do item := item.max (candidate) end
end
