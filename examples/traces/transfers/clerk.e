class
	CLERK

create
	make

feature {NONE} -- Initialization

	make (an_account: separate ACCOUNT; a_count: INTEGER)
		do
			account := an_account
			count := a_count
		end

feature

	is_done: BOOLEAN

	pay
		do
			repeat (1)
		end

	take
		do
			repeat (-1)
		end

feature {NONE} -- Implementation

	repeat (amount: INTEGER)
		local
			done: INTEGER
		do
			from
			until
				done >= count
			loop
				separate account as a do
					a.add (amount)
				end
				done := done + 1
			end
			is_done := True
		end

	account: separate ACCOUNT

	count: INTEGER

end
