-- Where containers share, and in which order they give their items. EiffelBase prints the same.
-- run:
-- out: shared: 99 20 99 20
-- out: forced: 0 0 7
-- out: queue: 3 2 1
-- out: ties: 1 3 2
-- out: visited: 1 2
-- out: cut short: 1 2
-- out: slot taken again: 1 9 3
-- out: rows: 30
class APP create make feature
	make
		local
			array: ARRAY [INTEGER]
			list: ARRAYED_LIST [INTEGER]
			queue: LINKED_QUEUE [INTEGER]
			linked: LINKED_LIST [INTEGER]
			jobs: HEAP_PRIORITY_QUEUE [JOB]
			table: HASH_TABLE [INTEGER, INTEGER]
			rows: ARRAYED_LIST [TUPLE [age: INTEGER]]
		do
			array := <<10, 20>>
			create list.make_from_array (array)
			list [1] := 99
			print ("shared:"); show (array); list.extend (30); list [2] := 0; show (array)
			create array.make_empty; array.force (7, 3)
			print ("%Nforced:"); show (array)
			create queue.make; queue.put (1); queue.put (2); queue.put (3)
			print ("%Nqueue:"); show (queue)
			create jobs.make (3)
			across 1 |..| 3 is i loop jobs.put (create {JOB}.make (i)) end
			print ("%Nties:"); across jobs.linear_representation is job loop say (job.number) end
			create linked.make_from_iterable (1 |..| 2)
			print ("%Nvisited:"); across linked is x loop say (x); linked.put_front (0) end
			create linked.make_from_iterable (1 |..| 3)
			print ("%Ncut short:"); across linked is x loop say (x); if x = 2 then linked.prune_all (2) end end
			create table.make (3)
			across 1 |..| 3 is i loop table [i] := i end
			table.remove (2); table [7] := 9
			print ("%Nslot taken again:"); show (table)
			create rows.make (1); rows.extend ([30])
			print ("%Nrows:"); rows.do_all (agent (row: TUPLE [age: INTEGER]) do say (row.age) end)
		end

	show (items: ITERABLE [INTEGER]) do across items is item loop say (item) end end
	say (item: INTEGER) do print (" " + item.out) end
end

class JOB inherit COMPARABLE create make feature
	number: INTEGER
	make (n: INTEGER) do number := n end
	is_less alias "<" (other: like Current): BOOLEAN do end
end
