-- check: => safe
-- check: -D fresh_ticket=3 => contract
class APP inherit TICKETS create make feature
	fresh_ticket: INTEGER = 1
	make
		local other: separate TICKETS
		do
			check draw = 1 and draw = 2 end
			create other
			separate other as o do check o.draw = fresh_ticket end end
		end
end
class TICKETS feature
	roll: ROLL once create Result end
	draw: INTEGER do roll.advance; Result := roll.number end
end
class ROLL feature
	number: INTEGER
	advance do number := number + 1 end
end
