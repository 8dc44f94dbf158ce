-- The precondition of `sleep` is checked, and random durations that meet it cost no states.
-- check: => safe
-- check: -D least=-1000 => contract
-- says: non_negative_nanoseconds
class APP create make feature
	least: INTEGER = 1
	dice: RANDOM

	make
		local
			now: TIME
			seed: INTEGER
		do
			create now.make_now
			seed := now.minute
			seed := seed * 60 + now.second
			create dice.set_seed (seed * 1000 + now.milli_second)
			from until False loop
				dice.forth
				{EXECUTION_ENVIRONMENT}.sleep ((least + dice.item \\ 10) * 1_000_000)
				{EXECUTION_ENVIRONMENT}.sleep ((dice.double_item * 500).truncated_to_integer)
			end
		end
end
