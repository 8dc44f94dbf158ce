-- check: => exception
class APP create make feature
	make
		local
			cell: CELL [ANY]
		do
			create {CELL [INTEGER]} cell.put (1)
			cell.put ("not a number")
		end
end
