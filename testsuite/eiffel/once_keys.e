-- run:
-- out: 1 1 2 2 True lazy
-- out: region 1, process 2
class APP inherit SHARED create make feature
	make
		local
			a, b: SHARED
			worker: separate SHARED
		do
			create a; create b
			print (a.own.out + " " + a.own.out + " " + b.own.out + " " + per_region.item.out)
			print (" " + (greeting = greeting).out + " " + label + "%N")
			count_in (per_process)
			create worker
			separate worker as w do w.report end
		end

	greeting: STRING = "hello"

	label: STRING attribute Result := "lazy" end
end

class SHARED feature
	own: INTEGER once ("OBJECT") count_in (per_region); Result := per_region.item end
	per_region: CELL [INTEGER] once create Result.put (0) end
	per_process: separate CELL [INTEGER] once ("PROCESS") create Result.put (0) end
	count_in (cell: separate CELL [INTEGER]) do cell.put (cell.item + 1) end

	report
		do
			count_in (per_region); count_in (per_process)
			separate per_process as cell do
				print ("region " + per_region.item.out + ", process " + cell.item.out + "%N")
			end
		end
end
