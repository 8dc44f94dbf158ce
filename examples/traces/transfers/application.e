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
