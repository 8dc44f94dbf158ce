note
	description: "Clerks sell the tickets for a concert. No ticket may be sold twice."

class
	CONCERT

create
	make

feature

	clerks: INTEGER = 2

	tickets: INTEGER = 1

	make
		local
			office: separate BOX_OFFICE
			clerk: separate CLERK
		do
			create office.make (tickets)
			across 1 |..| clerks as i loop
				create clerk.make (office)
				separate clerk as c do c.work end
			end
		end

end
