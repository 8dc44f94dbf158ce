-- Runs seeded operations on two objects, `a` and `b`, and prints a line after each.
-- The words that start with `$` come from `operations.txt`.
class DRIVER create make feature
	operations: INTEGER = 100_000

	a, b: $TYPE
	v, w: ITEM
	i, j, n: INTEGER
	c: CHARACTER
	s, t: $TEXT
	r: REAL_64
	items: ARRAY [ITEM]
	$FIELDS

	make
		local
			held: like a
		do
			create items.make_filled (create {ITEM}.make (0), 0, 15)
			across 1 |..| 15 is id loop items [id] := create {ITEM}.make (id) end
			across 1 |..| operations is count loop
				if count \\ 400 = 1 then
					n := below (6)
					renew
					b := a
					renew
				elseif below (4) = 0 then
					held := a; a := b; b := held
				end
				v := items [below (16)]; w := items [below (16)]
				i := below (size + 4) - 1; j := below (size + 4) - 1; n := below (6) - 1
				c := letter; s := word; t := word
				r := (below (2_000_001) - 1_000_000) / 10 ^ below (6)
				attempt (below ($COUNT))
				attempt (-1)
				print ('%N')
			end
		end

	renew do $MAKE end
	size: INTEGER do Result := $SIZE end

	attempt (operation: INTEGER)
		local
			has_failed: BOOLEAN
		do
			if has_failed then
				show ('!')
			else
				show (operation)
				inspect operation
				when -1 then $STATE
				$OPERATIONS
				end
			end
		rescue
			has_failed := True
			retry
		end

	show (x: detachable ANY) do print (x); print (' ') end
	show_all (all_items: ITERABLE [detachable ANY]) do across all_items is x loop show (x) end end
	show_text (text: READABLE_STRING_GENERAL) do print ('"'); print (text); show ('"') end
	show_item (x: ITEM) do show (x) end
	show_indexed (x: ITEM; index: INTEGER) do show (x); show (index) end
	is_low (x: ITEM): BOOLEAN do show (x); Result := x.rank < 4 end

	letter: CHARACTER do Result := ("aAb 01259-+.e%T") [below (14) + 1] end

	word: $TEXT
		do
			create Result.make_empty
			across 1 |..| below (4) is k loop Result.extend (letter) end
		end

	seed: NATURAL_64

	below (limit: INTEGER): INTEGER
		do
			seed := seed * 6364136223846793005 + 1442695040888963407
			Result := (seed |>> 33).to_integer_32 \\ limit
		end
end

-- Two items of one rank are equal, and can be told apart.
class ITEM inherit COMPARABLE redefine out end HASHABLE undefine is_equal, out end create make feature
	id, rank: INTEGER
	make (an_id: INTEGER) do id := an_id; rank := id // 2 end
	set_rank (a_rank: INTEGER) do rank := a_rank end
	is_less alias "<" (other: like Current): BOOLEAN do Result := rank < other.rank end
	hash_code: INTEGER do Result := 7 * rank end
	out: STRING do Result := id.out end
end
