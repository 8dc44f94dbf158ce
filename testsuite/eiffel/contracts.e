-- check: -D fault=0 => safe
-- check: -D fault=1 => contract
-- check: -D fault=2 => contract
-- check: -D fault=3 => contract
-- check: -D fault=4 => contract
-- check: -D fault=5 => contract
-- check: -D fault=6 => contract
-- check: -D fault=7 => void-call
class APP create make feature
	fault: INTEGER = 0

	make
		local
			account, absent: ACCOUNT
			i: INTEGER
		do
			create {GENEROUS_ACCOUNT} account
			account.deposit (0)
			inspect fault
			when 1 then account.deposit (-1)
			when 2 then account.deposit (13)
			when 3 then account.overdraw
			when 4 then from until i = 2 loop i := i + 1 variant i end
			when 5 then from invariant i < 2 until i = 2 loop i := i + 1 end
			when 6 then print (1 // i)
			when 7 then absent.overdraw
			else
				from invariant i <= 2 until i = 2 loop i := i + 1 variant 2 - i end
				use (absent)
			end
		end

	use (account: detachable ACCOUNT)
		do
		ensure
			account /= Void implies account.balance = old account.balance
		end
end

class ACCOUNT feature
	balance: INTEGER

	deposit (amount: INTEGER)
		require
			amount > 0 and is_open
		do
			balance := balance + amount
		ensure
			balance = old balance + amount
		end

	is_open: BOOLEAN
		require
			not_evaluated_for_another_assertion: False
		do
			Result := True
		end

	overdraw do balance := -1 end
invariant
	balance >= 0
end

class GENEROUS_ACCOUNT inherit ACCOUNT redefine deposit end feature
	deposit (amount: INTEGER)
		require else
			amount = 0
		do
			balance := balance + amount + (amount = 13).to_integer
		end
end
