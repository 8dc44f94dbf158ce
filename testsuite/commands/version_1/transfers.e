class
	ACCOUNT

feature

	balance: INTEGER

	add (amount: INTEGER)
		do
			balance := balance + amount
		end

end
note
	description: "[
		One clerk pays in and another takes out, as often as the user says:
		scoopc check examples/traces/transfers --engine tar --property contract
	]"

class
	APPLICATION

create
	make

feature {NONE} -- Initialization

	make
		local
			account: separate ACCOUNT
			payer, taker: separate CLERK
		do
			io.read_integer
			create account
			create payer.make (account, io.last_integer)
			create taker.make (account, io.last_integer)
			launch (payer, taker)
			wait_for (payer)
			wait_for (taker)
			audit (account)
		end

	launch (payer, taker: separate CLERK)
		do
			payer.pay
			taker.take
		end

	wait_for (clerk: separate CLERK)
		require
			finished: clerk.is_done
		do
		end

	audit (account: separate ACCOUNT)
		do
			check settled: account.balance = 0 end
		end

end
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
