-- run:
-- out: Hello, World! 13 8 World HELLO, WORLD!
-- out: a|b||c| 43 True False
-- out: True False True x-y-z
class APP create make feature
	make
		local
			text, other: STRING
			wide: STRING_32
		do
			text := "hello"
			text [1] := 'H'
			text.append (", World"); text.append_character ('!')
			print (text + " " + text.count.out + " " + text.substring_index ("World", 1).out)
			print (" " + text.substring (8, 12) + " " + text.as_upper + "%N")
			across ("a,b,,c").split (',') as part loop print (part + "|") end
			print (" " + ((" 42 ").to_integer + 1).out + " " + ("-7").is_integer.out + " " + ("7x").is_integer.out)
			other := text.twin
			wide := text
			print ("%N" + (text ~ other).out + " " + (text = other).out + " " + wide.same_string (text).out)
			other := " x y z "; other.adjust; other.replace_substring_all (" ", "-")
			print (" " + other + "%N")
		end
end
