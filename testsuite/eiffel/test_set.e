-- check: --root SUMS => safe
-- run: --root SUMS
-- out: <small><large>
-- check: --root SUMS -D large=2147483647 => exception
-- check: --root SUMS.test_small -D large=2147483647 => safe
class SUMS inherit EQA_TEST_SET redefine on_prepare, on_clean end feature
	large: INTEGER = 1000

	test_small do print ("small"); total := total + 1; assert ("fresh", total = 1) end
	test_large do print ("large"); total := total + large; assert ("grows", total + 1 > total) end

feature {NONE}
	total: INTEGER
	on_prepare do print ("<") end
	on_clean do print (">") end
end
