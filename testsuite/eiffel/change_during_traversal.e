-- run:
-- out: 123 6
-- check: => safe
-- check: -D removes=True => contract
-- says: valid_index
class APP create make feature
	removes: BOOLEAN = False

	make
		local
			list: ARRAYED_LIST [INTEGER]
		do
			create list.make_from_array (<<1, 2, 3>>)
			across list is item loop
				print (item)
				if removes then list.remove_i_th (1) else list.extend (0) end
			end
			print (" " + list.count.out + "%N")
		end
end
