-- A sleeper wakes when another client has used its supplier, even if that changed only a third region.
-- check: => safe
-- check: --no-reduce => safe
-- check: -D goes_round=True => deadlock
class APP create make feature
	goes_round: BOOLEAN = False
	make
		local
			flag: separate FLAG
			proxy: separate PROXY
			waiter: separate WAITER
		do
			create flag; create proxy.make (flag); create waiter.make (proxy)
			separate waiter as w do w.live end
			if goes_round then separate flag as f do f.set end else separate proxy as p do p.set end end
		end
end
class FLAG feature
	is_set: BOOLEAN
	set do is_set := True end
end
class PROXY create make feature
	flag: separate FLAG
	make (f: separate FLAG) do flag := f end
	set do separate flag as f do f.set end end
	is_set: BOOLEAN do separate flag as f do Result := f.is_set end end
end
class WAITER create make feature
	proxy: separate PROXY
	make (p: separate PROXY) do proxy := p end
	live do pass (proxy) end
	pass (p: separate PROXY) require p.is_set do end
end
