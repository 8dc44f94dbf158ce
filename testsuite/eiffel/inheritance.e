-- run:
-- out: duck swims, bird flies
-- out: duck swims
-- out: DUCK DUCK True False
class APP create make feature
	make
		local
			duck: DUCK
			animal: ANIMAL
		do
			create duck
			print (duck.swim + ", " + duck.fly + "%N")
			animal := duck
			print (animal.move + "%N")
			print (animal.offspring.generator + " " + animal.generating_type.name + " ")
			print ((attached {BIRD} animal).out + " " + (attached {STRING} animal).out + "%N")
		end
end

deferred class ANIMAL feature
	move: STRING deferred end
	offspring: like Current do create Result end
end

class BIRD inherit ANIMAL feature
	move: STRING do Result := "bird flies" end
end

class FISH inherit ANIMAL feature
	move: STRING do Result := "swims" end
end

class DUCK inherit
	BIRD rename move as fly end
	FISH rename move as swim redefine swim select swim end
feature
	swim: STRING do Result := "duck " + Precursor end
end
