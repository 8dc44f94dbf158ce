-- check: => safe
-- check: -D initial_size=0 => contract
-- says: postcondition `positive` of SHAPE.size
-- check: -D corners=2 => contract
-- says: postcondition `enough` of SHAPE.corners
-- check: -D is_drawn=False => contract
-- says: precondition `drawn` of SQUARE.colour
-- check: -D is_early=True => contract
-- says: postcondition `positive` of SHAPE.size
class APP create make feature
	make
		local
			square: separate SQUARE
		do
			create square.make
			separate square as s do print (s.size + s.outline + s.colour) end
		end
end

deferred class SHAPE feature
	size: INTEGER deferred ensure positive: Result > 0 end
	corners: INTEGER deferred ensure enough: Result > 2 end
	outline: INTEGER do Result := size * corners end
end

class SQUARE inherit SHAPE create make feature
	initial_size: INTEGER = 1
	corners: INTEGER = 4
	is_drawn: BOOLEAN = True
	size: INTEGER
	colour: INTEGER require drawn: is_drawn attribute end
	is_early: BOOLEAN = False
	make do size := initial_size + if is_early then size else 0 end end
end
