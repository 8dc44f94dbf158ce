-- Wrap-around, rounding towards zero, and the narrow and unsigned types.
-- check: => safe
-- check: -D believes_in_growth=True => contract
class APP create make feature
	believes_in_growth: BOOLEAN = False
	make local box: separate BOX do create box.make (2147483647, -7); use (box) end
	use (box: separate BOX)
		local
			big, odd: INTEGER
			byte: INTEGER_8
			short: NATURAL_16
			natural: NATURAL_32
		do
			big := box.big; odd := box.odd
			check wraps: big + 1 = -2147483648 and big * 2 = -2 and -(big + 1) = big + 1 end
			check truncates: odd // 2 = -3 and odd \\ 2 = -1 and big // odd = -306783378 end
			byte := (odd - 120).to_integer_8
			check narrow: byte - 2 = 127 and byte * byte = 1 end
			short := odd.as_natural_16
			check unsigned: short = 65529 and short + 10 = 3 and short // 2 = 32764 end
			natural := odd.as_natural_32
			check ordered: natural > 5 and natural + 8 = 1 end
			check extremes: odd.max (3) = 3 and odd.abs = 7 and ((odd < 0) xor (big < 0)) end
			if believes_in_growth then check grows: big + 1 > big end end
		end
end
class BOX create make feature
	big, odd: INTEGER
	make (b, o: INTEGER) do big := b; odd := o end
end
