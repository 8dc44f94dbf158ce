-- check: -D index=3 => safe
-- check: -D index=4 => contract
class APP create make feature
	index: INTEGER = 1
	make do print ((<<1, 2, 3>>) [index]) end
end
