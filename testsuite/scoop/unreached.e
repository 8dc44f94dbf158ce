-- check: => safe
-- says: routine APP.never_called
-- says: never_tested
class APP create make feature
	count: INTEGER
	make do count := 1; if count > 1 then check never_tested: count = 5 end end end
	never_called do end
end
