-- check: -D opens=True => safe
-- check: -D opens=False => deadlock
class APP create make feature
	opens: BOOLEAN = True

	make
		local
			gate, shut: separate GATE
			porter: separate PORTER
		do
			create gate; create shut; create porter
			if opens then
				separate porter as p do p.open (gate) end
			end
			pass (gate)
			porter_passes (create {PATIENT_PORTER}, gate, shut)
		end

	pass (gate: detachable separate GATE)
		require
			attached gate as present
			present.is_open
		do
		end

	porter_passes (porter: PATIENT_PORTER; one, other: separate GATE)
		do
			porter.pass (one, other)
		end
end

class GATE feature
	is_open: BOOLEAN
	open do is_open := True end
end

class PORTER feature
	open (gate: separate GATE) do gate.open end
	pass (one, other: separate GATE) require one.is_open do end
end

class PATIENT_PORTER inherit PORTER redefine pass end feature
	pass (one, other: separate GATE) require else other.is_open do end
end
