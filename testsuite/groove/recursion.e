-- check: => safe
-- check: -D expected=14 => contract
class APP create make feature
	expected: INTEGER = 13
	make local maths: separate MATHS do create maths; ask (maths) end
	ask (maths: separate MATHS) do check right: maths.fibonacci (7) = expected end end
end
class MATHS feature
	fibonacci (n: INTEGER): INTEGER
		require n >= 0
		do if n < 2 then Result := n else Result := fibonacci (n - 1) + fibonacci (n - 2) end end
end
