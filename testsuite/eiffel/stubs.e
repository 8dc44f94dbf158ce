-- check: => unknown
-- says: the external routine APP.log
-- check: --stub log --stub APP.is_ready => safe
-- says: These stubs return anything and touch nothing: `APP.log`, `APP.is_ready`.
-- check: --stub all -D trusts=True => contract
-- says: `ready`
-- check: --stub all -D level=-1 => contract
-- says: `known_level`
class APP create make feature
	level: INTEGER = 1
	trusts: BOOLEAN = False
	handle: POINTER

	make
		do
			log (handle, level)
			check ready: is_ready or not trusts end
			check handle = default_pointer end
		end

	log (where: POINTER; a_level: INTEGER) require known_level: a_level >= 0 external "C" end
	is_ready: BOOLEAN external "C" end
end
