-- run:
-- out: 1
-- check: => safe
class APP create make feature
	make
		local
			cell: CELL [INTEGER]
			writer: separate WRITER
		do
			create cell.put (0)
			create {separate CARELESS_WRITER} writer
			separate writer as w do w.write (cell) end
			print (cell.item.out + "%N")
		end
end

deferred class WRITER feature
	write (cell: separate CELL [INTEGER]) deferred end
end

class CARELESS_WRITER inherit WRITER feature
	write (cell: CELL [INTEGER]) do cell.put (cell.item + 1) end
end
