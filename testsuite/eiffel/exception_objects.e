-- run:
-- out: ROUTINE_FAILURE of OUT_OF_STOCK: no nails
-- out: True
-- check: => safe
-- check: -D is_implicit=True --property exception => unknown
-- says: an exception that no `raise`
class APP inherit EXCEPTION_MANAGER_FACTORY create make feature
	is_implicit: BOOLEAN = False

	make
		do
			attempt
			print (exception_manager.last_exception = Void)
		end

	attempt
		local
			has_failed: BOOLEAN
		do
			if not has_failed then order end
		rescue
			if attached exception_manager.last_exception as e and then attached {OUT_OF_STOCK} e.original as cause then
				print (e.generator + " of " + cause.generator + ": " + cause.description + "%N")
			end
			has_failed := True
			retry
		end

	order
		local
			problem: OUT_OF_STOCK
		do
			check not is_implicit end
			create problem
			problem.set_description ("no nails")
			problem.raise
		rescue
		end
end

class OUT_OF_STOCK inherit DEVELOPER_EXCEPTION end
