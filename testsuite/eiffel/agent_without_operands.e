-- check: => contract
-- says: open operands
class APP create make feature
	make
		local
			action: PROCEDURE
		do
			action := agent show
			action.call (Void)
		end

	show (number: INTEGER) do print (number) end
end
