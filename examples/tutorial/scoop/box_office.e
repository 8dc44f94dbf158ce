class
	BOX_OFFICE

create
	make

feature

	make (count: INTEGER)
		do
			left := count
		end

	left: INTEGER

	sell
		require
			not_sold_out: left > 0
		do
			left := left - 1
		end

end
