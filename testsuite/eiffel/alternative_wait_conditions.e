-- check: => safe
class APP inherit WALKER redefine pass end create make feature
	make
		local
			gate: separate GATE
			porter: separate WALKER
		do
			create gate; create porter
			separate porter as p do p.open (gate) end
			pass (gate)
		end

	pass (gate: separate GATE) require else False do check gate.is_open end end
end

class GATE feature
	is_open: BOOLEAN
	open do is_open := True end
end

class WALKER feature
	open (gate: separate GATE) do gate.open end
	pass (gate: separate GATE) require gate.is_open do end
end
