-- run: -- 3 word
-- out: 2074941799 559872160 1645535613
-- out: 42 705894 2 word
class APP inherit ARGUMENTS create make feature
	make
		local
			random: RANDOM
		do
			create random.make
			print (random.item.out + " " + random.i_th (2).out)
			across 2 |..| argument (1).to_integer as i loop random.forth end
			print (" " + random.item.out + "%N")
			create random.set_seed (42)
			print (random.item)
			random.forth
			print (" " + random.item.out + " " + argument_count.out + " " + argument (2) + "%N")
		end
end
