-- A command that is given `Current` is synchronous, and may call back.
-- check: => safe
-- check: -D answers=0 => contract
class APP create make feature
	answers: INTEGER = 1
	heard: INTEGER
	make local echo: separate ECHO do create echo; shout (echo) end
	shout (echo: separate ECHO) do echo.answer (Current); check heard = answers end end
	hear do heard := heard + 1 end
end
class ECHO feature
	answer (app: separate APP) do app.hear end
end
