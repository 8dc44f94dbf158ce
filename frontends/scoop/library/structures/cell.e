note
	description: "Holders of one item."

class
	CELL [G]

create
	put

feature -- Access

	item: G

feature -- Element change

	put, replace (v: G)
		do
			item := v
		end

end
