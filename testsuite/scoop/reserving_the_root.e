-- check: --runtime rq --property contract => contract
-- check: --runtime rq --property contract --engine cover => contract
-- check: --runtime rq --property contract --engine tar => contract
class APPLICATION
create make
feature
	make
		local
			worker: separate WORKER
			seen: INTEGER
		do
			create worker.make (Current)
			separate worker as w do w.visit end
			separate worker as w do seen := w.visits end
		end
end

class WORKER
create make
feature
	boss: separate APPLICATION
	visits: INTEGER

	make (a: separate APPLICATION) do boss := a end

	visit
		do
			separate boss as b do check never_reserved: False end end
		end
end
