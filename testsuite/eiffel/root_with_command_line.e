-- run: --root APP.make -- first
-- out: first 1
class APP create make feature
	make (words: ARRAY [STRING]) do print (words [1] + " " + words.upper.out + "%N") end
end
