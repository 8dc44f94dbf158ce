-- A failed command raises in the next query; without one, the exception is lost.
-- check: => safe
-- check: -D asks=False => exception
class APP create make feature
	asks: BOOLEAN = True
	make local fuse: separate FUSE do create fuse; test (fuse) end
	test (fuse: separate FUSE)
		local has_failed: BOOLEAN
		do
			if has_failed then
				check skipped: fuse.uses = 0 end
			else
				fuse.blow; fuse.use
				if asks then check unreachable: fuse.uses < 0 end end
			end
		rescue
			has_failed := True; retry
		end
end
class FUSE feature
	uses: INTEGER
	use do uses := uses + 1 end
	blow do (create {DEVELOPER_EXCEPTION}).raise end
end
