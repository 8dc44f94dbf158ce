-- run:
-- out: 1 2 1 False True
-- out: 10 11
-- out: 21 21
class APP create make feature
	kept: COUNTER

	make
		local
			a, b: COUNTER
			all_counters: ARRAY [COUNTER]
			meters: DISTANCE
			plain: INTEGER
		do
			a.step; b := a; b.step; kept.step
			print ((a.value - 10).out + " " + (b.value - 10).out + " " + (kept.value - 10).out)
			print (" " + (a = b).out + " " + (a = kept).out + "%N")
			create all_counters.make (1, 2)
			all_counters [2] := a; a.step
			print (all_counters [1].value.out + " " + all_counters [2].value.out + "%N")
			meters := 20
			meters.value := meters.value + 1
			plain := meters
			print (meters.value.out + " " + plain.out + "%N")
		end
end

expanded class COUNTER inherit ANY redefine default_create end feature
	value: INTEGER
	default_create do value := 10 end
	step do value := value + 1 end
end

class DISTANCE create set convert set ({INTEGER}), value: {INTEGER} feature
	value: INTEGER assign set
	set (v: INTEGER) do value := v end
end
