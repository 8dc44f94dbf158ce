note
	description: "Tables of rows and columns, both indexed from 1."

class
	ARRAY2 [G]

inherit
	ARRAY [G]
		rename
			make as array_make, make_filled as array_make_filled, item as array_item, put as array_put, force as array_force, resize as array_resize
		end

create
	make, make_filled

feature -- Initialization

	make (rows, columns: INTEGER)
		local
			default_item: G
		do
			make_filled (default_item, rows, columns)
		end

	make_filled (v: G; rows, columns: INTEGER)
		require
			not_negative: rows >= 0 and columns >= 0
		do
			height := rows
			width := columns
			array_make_filled (v, 1, rows * columns)
		end

	initialize (v: G)
		do
			fill_with (v)
		end

feature -- Access

	height, width: INTEGER

	item alias "[]" (row, column: INTEGER): G assign put
		require
			valid_row: 1 <= row and row <= height
			valid_column: 1 <= column and column <= width
		do
			Result := array_item ((row - 1) * width + column)
		end

feature -- Element change

	put (v: G; row, column: INTEGER)
		require
			valid_row: 1 <= row and row <= height
			valid_column: 1 <= column and column <= width
		do
			array_put (v, (row - 1) * width + column)
		end

end
