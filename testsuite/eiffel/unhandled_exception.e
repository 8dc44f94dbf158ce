-- check: => exception
class APP create make feature
	make do inspect out.count when 0 then end end
end
