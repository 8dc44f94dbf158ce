note
	description: "The sequence in which each number is the last times 16807, modulo 2^31 - 1."

class
	RANDOM

inherit
	ITERATION_CURSOR [INTEGER]

	ITERABLE [INTEGER]

create
	make, set_seed

feature -- Initialization

	make
		do
			set_seed (default_seed)
			start
		end

	set_seed (s: INTEGER)
		require
			non_negative: s >= 0
		do
			seed := s
		end

feature -- Access

	default_seed: INTEGER = 123_457

	modulus: INTEGER = 2_147_483_647

	multiplier: INTEGER = 16_807

	increment: INTEGER = 0

	seed, index: INTEGER

	item: INTEGER
		do
			Result := times (seed, factor_less_one + 1)
		end

	real_item: REAL_32
		do
			Result := item.to_real / modulus.to_real
		end

	double_item: REAL_64
		do
			Result := item / modulus
		end

	i_th (i: INTEGER): INTEGER
		require
			positive_argument: i >= 0
		do
			Result := seed
			across 1 |..| i is step loop
				Result := times (Result, multiplier)
			end
		end

	real_i_th (i: INTEGER): REAL_32
		do
			Result := i_th (i).to_real / modulus.to_real
		end

	double_i_th (i: INTEGER): REAL_64
		do
			Result := i_th (i) / modulus
		end

	next_random (n: INTEGER): INTEGER
		require
			in_range: has (n)
		do
			Result := times (n, multiplier)
		end

	has (n: INTEGER): BOOLEAN
		do
			Result := 0 <= n and n < modulus
		end

	after: BOOLEAN = False

	new_cursor: RANDOM
		do
			create Result.set_seed (seed)
			Result.start
		end

feature -- Cursor movement

	start
		do
			index := 1
			factor_less_one := multiplier - 1
		end

	forth
		do
			index := index + 1
			factor_less_one := times (factor_less_one + 1, multiplier) - 1
		end

feature {NONE} -- Implementation

	factor_less_one: INTEGER
			-- `multiplier` to the power `index`, less 1. It spares a loop, so unused numbers can be sliced away.

	times (a, b: INTEGER): INTEGER
		do
			Result := (a.to_integer_64 * b \\ 2_147_483_647).as_integer_32
		end

end
