-- The library calls `hash_code`, and holds its heirs to its contracts.
-- check: => safe
-- check: -D fault=1 => void-call
-- check: -D fault=2 => contract
-- says: `still_there`
-- check: -D fault=3 => contract
-- says: `good_hash_value`
-- check: -D fault=4 => contract
-- says: `irreflexive_comparison`
-- check: -D fault=5 => contract
-- says: postcondition `is_equal` of ANY.twin
-- check: -D fault=6 => contract
-- says: `two_lines`
class APP create make feature
	fault: INTEGER = 0

	make
		local
			table: HASH_TABLE [INTEGER, KEY]
			key: KEY
			first: STRING
		do
			create table.make (100)
			create key.make (fault)
			table.put (7, key)
			if fault = 2 then key.label.extend ('!') end
			check still_there: table.has (key) end
			print (key.twin)
			if fault = 6 then
				io.read_line; first := io.last_string; io.read_line
				check two_lines: first /= io.last_string end
			end
		end
end

class KEY inherit COMPARABLE redefine copy end HASHABLE undefine is_equal, copy end create make feature
	fault, rank: INTEGER
	label: detachable STRING
	make (a_fault: INTEGER) do fault := a_fault; if fault /= 1 then label := "" end end
	hash_code: INTEGER do Result := label.count - (fault = 3).to_integer end
	is_less alias "<" (other: like Current): BOOLEAN do Result := rank < other.rank + (fault = 4).to_integer end
	copy (other: like Current) do standard_copy (other); rank := rank + (fault = 5).to_integer end
end
