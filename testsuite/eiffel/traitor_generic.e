-- check: => error
-- says: separate JOB does not conform to JOB
class APP create make feature
	runner: RUNNER [separate JOB]
	make do create runner; runner.start (create {separate JOB}) end
end

class RUNNER [G -> JOB] feature
	start (job: G) do job.work end
end

class JOB feature
	work do end
end
