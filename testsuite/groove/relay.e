-- Each processor creates the next, for ever, and that must not hide the root's next step.
-- check: => contract
class APP create make feature
	make
		local
			lamp: separate LAMP
			runner: separate RUNNER
		do
			create lamp; create runner.make
			separate lamp as l do check l.is_on end end
		end
end
class LAMP feature is_on: BOOLEAN end
class RUNNER create make feature
	make local next: separate RUNNER do create next.make end
end
