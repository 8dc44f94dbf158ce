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
		require
			has_default: rows * columns /= 0 implies ({G}).has_default
		local
			default_item: G
		do
			make_filled (default_item, rows, columns)
		end

	make_filled (v: G; rows, columns: INTEGER)
		require
			not_negative: rows >= 0 and columns >= 0
			both_zero_or_both_non_zero: (rows = 0) = (columns = 0)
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

	force (v: G; row, column: INTEGER)
		do
			resize (row, column)
			put (v, row, column)
		end

	wipe_out
		do
			height := 0
			width := 0
			make_empty
		end

feature -- Resizing

	resize (rows, columns: INTEGER)
		require
			has_default: resizable
		do
			resize_with_default (({G}).default, rows, columns)
		end

	resize_with_default (v: G; rows, columns: INTEGER)
		require
			positive: rows >= 1 and columns >= 1
		local
			before: like Current
		do
			if rows > height or columns > width then
				before := twin
				height := height.max (rows)
				width := width.max (columns)
				conservative_resize_with_default (v, 1, height * width)
				fill_with (v)
				across 0 |..| (before.height - 1) is row loop
					area.copy_data (before.area, row * before.width, row * width, before.width)
				end
			end
		end

end
