-- check: --runtime qoq --ltl 'F some(FLAG: is_set)' => ltl
-- check: --runtime qoq --ltl 'F some(FLAG: is_set)' --fair => safe
-- The spinner takes the lock again and again, so weak fairness owes the setter nothing.
-- check: --runtime rq --ltl 'F some(FLAG: is_set)' --fair => ltl
-- check: --runtime rq --ltl 'F some(FLAG: is_set)' --fair --no-reduce => ltl
-- check: --runtime rq --ltl 'G count(in(USER.touch)) <= 1' => safe
-- check: --runtime qoq --ltl 'G count(in(USER.touch)) <= 1' => ltl
-- check: --ltl 'G (at(setting) -> all(FLAG: not is_set))' => safe
-- check: --ltl 'G (some(FLAG: is_set) -> X some(FLAG: is_set))' --runtime rq => safe
-- check: --ctl 'EF some(FLAG: is_set)' => safe
-- says: witness
-- check: --ctl 'EF terminated' => ctl
-- check: --ltl 'F in(USER.tuch)' => error
-- check: --ltl 'F some(FLAG: is_sett)' => error
-- check: --ltl 'F finished' => error
-- check: --property ltl => error
class APP create make feature
	make
		local
			flag: separate FLAG
			spinner, setter: separate USER
		do
			create flag; create spinner.make (flag); create setter.make (flag)
			separate spinner as a, setter as b do a.spin; b.set end
		end
end
class FLAG feature
	is_set: BOOLEAN
	set do is_set := True end
end
class USER create make feature
	flag: separate FLAG
	make (f: separate FLAG) do flag := f end
	spin do from until False loop touch (flag, False) end end
	set do touch (flag, True) end
	touch (f: separate FLAG; sets: BOOLEAN)
		do
			if sets then check setting: True end; f.set end
		end
end
