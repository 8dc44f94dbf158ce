-- `fill` puts the first item on top.
-- run:
-- out: 321 123 123 1
class APP create make feature
	make
		local
			arrayed: ARRAYED_STACK [INTEGER]
			linked: LINKED_STACK [INTEGER]
		do
			create arrayed.make (3); arrayed.fill (1 |..| 3)
			create linked.make; linked.fill (1 |..| 3)
			show (arrayed); show (arrayed.linear_representation); show (linked)
			print (arrayed.item.out + "%N")
		end

	show (items: ITERABLE [INTEGER])
		do
			across items is item loop print (item) end
			print (" ")
		end
end
