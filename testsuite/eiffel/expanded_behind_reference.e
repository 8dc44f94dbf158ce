-- run:
-- out: 0 1 2
class APP create make feature
	make
		local
			original: COUNTER
			one, other: STEPPER
		do
			one := original; one.step
			other := one; other.step
			print (original.value.out + " " + one.value.out + " " + other.value.out + "%N")
		end
end

class STEPPER feature
	value: INTEGER
	step do value := value + 1 end
end

expanded class COUNTER inherit STEPPER end
