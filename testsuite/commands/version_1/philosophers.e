note
	description: "Philosophers at a round table, one fork between each two."

class
	APPLICATION

create
	make

feature {NONE} -- Initialization

	make
		local
			seat: INTEGER
			first_fork, left_fork, right_fork: separate FORK
			philosopher: separate PHILOSOPHER
		do
			create first_fork
			left_fork := first_fork
			from
				seat := 1
			until
				seat > seats
			loop
				if seat = seats then
					right_fork := first_fork
				else
					create right_fork
				end
				create philosopher.make (seat, left_fork, right_fork, meals, one_fork_at_a_time)
				launch (philosopher)
				left_fork := right_fork
				seat := seat + 1
			end
		end

	launch (philosopher: separate PHILOSOPHER)
		do
			philosopher.live
		end

feature -- Sizes

	seats: INTEGER = 5

	meals: INTEGER = 1

	one_fork_at_a_time: BOOLEAN = False

end
class
	FORK

end
class
	PHILOSOPHER

create
	make

feature {NONE} -- Initialization

	make (a_seat: INTEGER; a_left, a_right: separate FORK; a_meals: INTEGER; a_one_at_a_time: BOOLEAN)
		require
			some_meals: a_meals > 0
		do
			seat := a_seat
			left_fork := a_left
			right_fork := a_right
			meals_left := a_meals
			one_at_a_time := a_one_at_a_time
		end

feature -- Behaviour

	live
		do
			from
			until
				meals_left = 0
			loop
				if one_at_a_time then
					take_left (left_fork)
				else
					eat (left_fork, right_fork)
				end
				print ("Seat " + seat.out + " has eaten.%N")
				meals_left := meals_left - 1
			end
		ensure
			fed: meals_left = 0
		end

feature {NONE} -- Implementation

	eat (left, right: separate FORK)
			-- Eat with both forks, reserved together.
		do
		end

	take_left (left: separate FORK)
		do
			take_right (right_fork)
		end

	take_right (right: separate FORK)
		do
		end

	seat, meals_left: INTEGER

	one_at_a_time: BOOLEAN

	left_fork, right_fork: separate FORK

end
