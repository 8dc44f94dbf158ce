note
	description: "Elements of a ring."

deferred class
	NUMERIC

feature -- Access

	one: like Current
		deferred
		end

	zero: like Current
		deferred
		end

	divisible (other: like Current): BOOLEAN
		deferred
		end

	exponentiable (other: NUMERIC): BOOLEAN
		deferred
		end

feature -- Arithmetic

	plus alias "+" (other: like Current): like Current
		deferred
		end

	minus alias "-" (other: like Current): like Current
		deferred
		end

	product alias "*" (other: like Current): like Current
		deferred
		end

	quotient alias "/" (other: like Current): like Current
		deferred
		end

	identity alias "+": like Current
		deferred
		end

	opposite alias "-": like Current
		deferred
		end

end
