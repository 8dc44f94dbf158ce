-- check: => safe
-- check: -D last=4 => void-call
class APP create make feature
	last: INTEGER = 3
	make
		local
			shapes: ARRAY [detachable separate SHAPE]
			i, sum, squares: INTEGER
		do
			create shapes.make_filled (Void, 1, 4)
			shapes [1] := create {separate TRIANGLE}
			shapes [2] := create {separate SQUARE}
			shapes [3] := create {separate TRIANGLE}
			from i := 1 until i > last loop
				sum := sum + corners (shapes [i])
				if attached {separate SQUARE} shapes [i] then squares := squares + 1 end
				i := i + 1
			end
			check sum = 10 and squares = 1 end
		end
	corners (shape: detachable separate SHAPE): INTEGER do Result := shape.corners end
end
deferred class SHAPE feature corners: INTEGER deferred end end
class TRIANGLE inherit SHAPE feature corners: INTEGER do Result := 3 end end
class SQUARE inherit SHAPE feature corners: INTEGER do Result := 4 end end
