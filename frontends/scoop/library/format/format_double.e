note
	description: "Reals with a given number of decimals."

class
	FORMAT_DOUBLE

inherit
	FORMAT_INTEGER
		rename
			make as make_field, formatted as formatted_integer
		redefine
			comma_separate, underscore_separate, remove_separator
		end

create
	make

feature -- Initialization

	make (w, d: INTEGER)
		do
			make_field (w)
			set_decimals (d)
			point_decimal
			show_trailing_zeros
		end

feature -- Access

	decimals: INTEGER

	decimal: CHARACTER

	zero_not_shown, trailing_zeros_shown, after_decimal_separate: BOOLEAN

	formatted (d: REAL_64): STRING
		local
			value, whole: REAL_64
		do
			value := d.abs + 5 * 10 ^ (-decimals - 1)
			whole := value.floor_real_64
			if not (whole < 1.0e15) or decimals > 14 then
				refuse_size
			end
			Result := grouped (whole.out)
			if whole = 0 and zero_not_shown then
				Result.wipe_out
			end
			Result.extend (decimal)
			if decimals > 0 then
				Result.append (fraction (((value - whole) * 10 ^ (decimals + 1)).truncated_to_integer_64 // 10))
			end
			Result := justified (signed (Result, if d < 0 then -1 else 1 end))
		end

feature -- Settings

	set_decimals (d: INTEGER)
		require
			reasonable_decimals: d <= width
		do
			decimals := d
		end

	point_decimal
		do
			decimal := '.'
		end

	comma_decimal
		do
			decimal := ','
		end

	show_zero
		do
			zero_not_shown := False
		end

	hide_zero
		do
			zero_not_shown := True
		end

	show_trailing_zeros
		do
			trailing_zeros_shown := True
		end

	hide_trailing_zeros
		do
			trailing_zeros_shown := False
		end

	comma_separate
		do
			Precursor
			after_decimal_separate := True
		end

	underscore_separate
		do
			Precursor
			after_decimal_separate := True
		end

	remove_separator
		do
			Precursor
			after_decimal_separate := False
		end

	no_separate_after_decimal
		do
			after_decimal_separate := False
		end

feature {NONE} -- Implementation

	fraction (digits: INTEGER_64): STRING
		do
			Result := (create {STRING}.make_filled ('0', decimals) + digits.out).tail (decimals)
			from
			until
				trailing_zeros_shown or Result.count = 1 or else not Result.ends_with ("0")
			loop
				Result.remove_tail (1)
			end
			if after_decimal_separate then
				Result := grouped (Result.mirrored).mirrored
			end
		end

	refuse_size
		external
			"a real with over 15 digits in FORMAT_DOUBLE"
		end

end
