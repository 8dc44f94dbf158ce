-- run:
-- out: 2 True 8 False
class APP create make feature
	make
		local
			list: ARRAYED_LIST [INTEGER]
		do
			create list.make (2)
			list.extend (1); list.extend (2)
			print (list.capacity.out + " " + list.full.out)
			list.extend (3)
			print (" " + list.capacity.out + " " + list.full.out + "%N")
		end
end
