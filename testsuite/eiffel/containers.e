-- run:
-- out: 0 1 3 4 5
-- out: 2 3
-- out: 2 3
-- out: 3 2 1
-- out: 0 0 7
-- out: 1 2
-- out: one=1 three=33 False 0
-- out: True False 5
class APP create make feature
	make
		local
			list: LINKED_LIST [INTEGER]
			queue: ARRAYED_QUEUE [INTEGER]
			stack: LINKED_STACK [INTEGER]
			heap: HEAP_PRIORITY_QUEUE [INTEGER]
			array: ARRAY [INTEGER]
			set: LINKED_SET [INTEGER]
			table: HASH_TABLE [INTEGER, STRING]
			copied: LINKED_LIST [INTEGER]
		do
			create list.make_from_iterable (1 |..| 5)
			list.start; list.forth; list.remove; list.put_front (0)
			show (list)
			create queue.make (1); queue.fill (1 |..| 3); queue.remove
			show (queue)
			create stack.make; stack.fill (1 |..| 3); stack.remove
			show (stack)
			create heap.make (3); heap.fill (<<2, 3, 1>>)
			show (heap)
			create array.make_filled (0, 1, 1); array.force (7, 3)
			show (array)
			create set.make; set.fill (<<1, 2, 1>>)
			show (set)
			create table.make (0)
			table ["one"] := 1; table.put (2, "two"); table.put (3, "three"); table.put (0, "one")
			table.force (33, "three"); table.remove ("two")
			across table as c loop print (c.key + "=" + c.item.out + " ") end
			print (table.has ("two").out + " " + table ["two"].out + "%N")
			copied := list.twin
			print (copied ~ list)
			copied [5] := 9
			print (" " + (copied ~ list).out + " " + list.last.out + "%N")
		end

	show (items: ITERABLE [INTEGER])
		local
			line: STRING
		do
			create line.make_empty
			across items as item loop line.append (item.out + " ") end
			line.right_adjust
			print (line + "%N")
		end
end
