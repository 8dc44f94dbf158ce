-- run:
-- out: 5 -2 True
-- out: one two
-- out:   indented
indexing
	description: "Eiffel as it was written before the standard"
CLASS App CREATION Make FEATURE
	Make IS
		LOCAL
			a, b: AMOUNT; any: ANY; text: STRING
		DO
			!!a.set (2); !AMOUNT!b.set (3);
			any := a; text ?= any
			print ((a + b).value.out + " " + (- a).value.out + " " + (text = Void).out + "%N")
			print ("one %
				%two%N")
			print ("{
  indented
			}")
			io.new_line
		END
END

class AMOUNT creation set feature
	value: INTEGER
	set (v: INTEGER) is do value := v end
	infix "+" (other: AMOUNT): AMOUNT is do !!Result.set (value + other.value) end
	prefix "-": AMOUNT is do !!Result.set (- value) end
end
