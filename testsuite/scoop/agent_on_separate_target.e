-- Making the agent does not wait for the command before it, but asking the agent does.
-- check: => contract
-- check: --no-reduce => contract
-- check: -D asks=True => safe
-- check: -D asks=True --no-reduce --runtime rq => safe
class APP create make feature
	asks: BOOLEAN = False
	make
		local
			worker: separate WORKER
			flag: separate CELL [BOOLEAN]
			question: separate FUNCTION [INTEGER]
		do
			create flag.put (False); create worker.make (flag)
			separate worker as w do w.work; question := agent w.double (21) end
			if asks then separate question as q do check q.item ([]) = 42 end end end
			separate flag as f do check has_worked: f.item end end
		end
end
class WORKER create make feature
	flag: separate CELL [BOOLEAN]
	make (f: like flag) do flag := f end
	work do separate flag as f do f.put (True) end end
	double (n: INTEGER): INTEGER do Result := 2 * n end
end
