-- The spinner takes the lock again and again, so weak fairness owes the setter nothing.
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
