-- check: => safe
-- check: -D number=-1 => contract
-- says: to_natural_32
-- check: -D number=128 => contract
-- says: to_integer_8
-- check: -D number=32 => contract
-- says: bit_shift_left
-- check: -- 12x => contract
-- says: is_integer
-- check: -- " -12" => safe
class APP inherit ARGUMENTS create make feature
	number: INTEGER = 31
	make
		do
			print (number.as_natural_8)
			print (number.to_natural_32)
			print (number.to_integer_8)
			print (1 |<< number)
			if argument_count > 0 then print (argument (1).to_integer) end
		end
end
