-- run:
-- out: 3 -1 3.5 8 -2147483648 255 5000000000
-- out: 4 3 -4 2.5 15 True b 97 B
-- out: 48 6 1 7 -1
class APP create make feature
	make
		local
			byte: NATURAL_8
			long: INTEGER_64
			x: REAL_64
		do
			byte := byte - 1
			long := 5
			x := 3.5
			show (<<7 // 2, -7 \\ 2, 7 / 2, 2 ^ 3, {INTEGER}.max_value + 1, byte, long * 1_000_000_000>>)
			show (<<x.rounded, x.floor, (-x).floor, 1 + 1.5, 0xF, 1 < x, 'a'.next, 'a'.code, 'b'.upper>>)
			show (<<3 |<< 4, 0b111 & 6, (1).min (2), (-7).abs, (-9).sign>>)
		end

	show (values: ARRAY [ANY])
		do
			across values as value loop
				print (value)
				print (if @ value.is_last then "%N" else " " end)
			end
		end
end
