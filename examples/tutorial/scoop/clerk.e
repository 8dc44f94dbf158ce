class
	CLERK

create
	make

feature

	make (an_office: separate BOX_OFFICE)
		do
			office := an_office
		end

	work
		do
			from until is_sold_out (office) loop
				sell_one (office)
			end
		end

feature {NONE}

	office: separate BOX_OFFICE

	is_sold_out (an_office: separate BOX_OFFICE): BOOLEAN
		do
			Result := an_office.left = 0
		end

	sell_one (an_office: separate BOX_OFFICE)
		do
			an_office.sell
		end

end
