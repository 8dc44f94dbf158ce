class
	ACCOUNT

feature

	balance: INTEGER

	add (amount: INTEGER)
		do
			balance := balance + amount
		end

end
