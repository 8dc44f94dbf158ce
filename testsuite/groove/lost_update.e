-- check: => safe
-- check: -D lets_go=True => contract
class APP create make feature
	lets_go: BOOLEAN = False
	make
		local
			tally: separate TALLY
			one, two: separate VOTER
		do
			create tally; create one; create two
			one := started (one, tally); two := started (two, tally)
			count (tally)
		end
	started (voter: separate VOTER; tally: separate TALLY): separate VOTER
		do voter.register (tally); voter.vote (lets_go); Result := voter end
	count (tally: separate TALLY) require tally.writes = 2 do check tally.votes = 2 end end
end
class TALLY feature
	votes, writes: INTEGER
	put (n: INTEGER) do votes := n; writes := writes + 1 end
end
class VOTER feature
	tally: separate TALLY
	register (t: separate TALLY) do tally := t end
	vote (lets_go: BOOLEAN)
		local seen: INTEGER
		do
			separate tally as t do seen := t.votes; if not lets_go then t.put (seen + 1) end end
			if lets_go then separate tally as t do t.put (seen + 1) end end
		end
end
