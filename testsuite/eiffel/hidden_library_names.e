-- run:
-- out: mine 1 mine
class APP create make feature
	make
		local
			list: LIST
			shelf: SHELF
		do
			create list; create shelf.make (0); shelf.extend (1)
			print (list.name + " " + shelf.first.out + " " + shelf.storage + "%N")
		end
end

class LIST feature name: STRING = "mine" end

class SHELF inherit ARRAYED_LIST [INTEGER] create make feature storage: STRING = "mine" end
