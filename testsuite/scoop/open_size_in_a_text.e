-- check: -D size=any => contract
class APPLICATION
create make
feature
	size: INTEGER = 2

	make
		do
			check two_digits: size.out.count < 3 end
		end
end
