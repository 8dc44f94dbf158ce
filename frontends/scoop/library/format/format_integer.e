note
	description: "Integers in fields of a given width."

class
	FORMAT_INTEGER

create
	make

feature -- Initialization

	make (w: INTEGER)
		do
			set_width (w)
			blank_fill
			sign_negative_only
			right_justify
		end

feature -- Access

	width: INTEGER

	fill_character, separator: CHARACTER

	formatted (i: INTEGER): STRING
		do
			Result := justified (signed (grouped (i.abs.out), i.sign))
		end

feature -- The field

	set_width (w: INTEGER)
		require
			wide_enough: w >= 1
		do
			width := w
		end

	set_fill (c: CHARACTER)
		do
			fill_character := c
		end

	blank_fill
		do
			set_fill (' ')
		end

	zero_fill
		do
			set_fill ('0')
		end

	asterisk_fill
		do
			set_fill ('*')
		end

	dollar_fill
		do
			set_fill ('$')
		end

	left_justify
		do
			halves_before := 0
		end

	center_justify
		do
			halves_before := 1
		end

	right_justify
		do
			halves_before := 2
		end

	no_justify
		do
			halves_before := -1
		end

feature -- Groups of digits

	set_separator (c: CHARACTER)
		do
			separator := c
		end

	dot_separate
		do
			set_separator ('.')
		end

	comma_separate
		do
			set_separator (',')
		end

	underscore_separate
		do
			set_separator ('_')
		end

	remove_separator
		do
			set_separator ('%U')
		end

feature -- Signs

	sign_show
		do
			set_signs (True, True)
		end

	sign_ignore
		do
			set_signs (False, False)
		end

	sign_negative_only
		do
			set_signs (True, False)
		end

	sign_positive_only
		do
			set_signs (False, True)
		end

feature {NONE} -- Implementation

	halves_before: INTEGER
			-- How much of the filling comes first; -1 for no filling.

	shows_minus, shows_plus: BOOLEAN

	set_signs (minus, plus: BOOLEAN)
		do
			shows_minus := minus
			shows_plus := plus
		end

	grouped (digits: STRING): STRING
		local
			i: INTEGER
		do
			Result := digits
			from
				i := digits.count - 2
			until
				i <= 1 or separator = '%U'
			loop
				Result.insert_character (separator, i)
				i := i - 3
			end
		end

	signed (digits: STRING; sign: INTEGER): STRING
		do
			Result := digits
			if (sign > 0 or shows_minus) and (sign < 0 or shows_plus) then
				Result.precede (("- +") [sign + 2])
			end
		end

	justified (number: STRING): STRING
		local
			room, before: INTEGER
		do
			Result := number
			if halves_before >= 0 then
				room := (width - number.count).max (0)
				before := (room * halves_before + 1) // 2
				Result := create {STRING}.make_filled (fill_character, before) + number + create {STRING}.make_filled (fill_character, room - before)
			end
		end

end
