note
	description: "Elements of a ring."

deferred class
	NUMERIC

inherit
	DEBUG_OUTPUT
		rename
			debug_output as out
		end

feature -- Access

	one: like Current
		deferred
		ensure
			result_exists: Result /= Void
		end

	zero: like Current
		deferred
		ensure
			result_exists: Result /= Void
		end

	divisible (other: like Current): BOOLEAN
		require
			other_exists: other /= Void
		deferred
		end

	exponentiable (other: NUMERIC): BOOLEAN
		require
			other_exists: other /= Void
		deferred
		end

feature -- Arithmetic

	plus alias "+" (other: like Current): like Current
		require
			other_exists: other /= Void
		deferred
		ensure
			result_exists: Result /= Void
			commutative: Result ~ other + Current
		end

	minus alias "-" (other: like Current): like Current
		require
			other_exists: other /= Void
		deferred
		ensure
			result_exists: Result /= Void
		end

	product alias "*" (other: like Current): like Current
		require
			other_exists: other /= Void
		deferred
		ensure
			result_exists: Result /= Void
		end

	quotient alias "/" (other: like Current): like Current
		require
			other_exists: other /= Void
			good_divisor: divisible (other)
		deferred
		ensure
			result_exists: Result /= Void
		end

	identity alias "+": like Current
		deferred
		ensure
			result_exists: Result /= Void
		end

	opposite alias "-": like Current
		deferred
		ensure
			result_exists: Result /= Void
		end

end
