-- Deep copies, once classes, types as numbers, options, and a generic root.
-- run: --root "APP [NODE].make" -- -v -size 3
-- out: True False True False
-- out: 1 2
-- out: True False 2
-- out: True 0
-- out: 3 1
-- out: 0.10000000000000001 True
class APP [G -> NODE create default_create end] inherit ARGUMENTS create make feature
	make
		local
			ring, copied: NODE
			rows: ARRAY [ARRAYED_LIST [INTEGER]]
		do
			create {G} ring
			ring.link (create {NODE}); ring.next.link (ring)
			copied := ring.deep_twin
			say (<<copied.next.next = copied, copied.next = ring.next, copied.is_deep_equal (ring), marked (copied).is_deep_equal (ring)>>)
			rows := <<create {ARRAYED_LIST [INTEGER]}.make_from_array (<<1>>)>>
			if attached rows.deep_twin as other then other [1] [1] := 2; say (<<rows [1] [1], other [1] [1]>>) end
			say (<<{SUIT}.hearts = create {SUIT}.hearts, {SUIT}.hearts = {SUIT}.spades, {SUIT}.spades.rank>>)
			if attached {NODE} {REFLECTOR}.new_instance_of ({ISE_RUNTIME}.dynamic_type (copied.next)) as blank then
				say (<<blank.conforms_to (ring), blank.mark>>)
			end
			say (<<separate_word_option_value ("size"), index_of_character_option ('v')>>)
			say (<<0.1, (agent marked).valid_operands ([ring])>>)
		end

	marked (node: NODE): NODE do node.next.set_mark; Result := node end

	say (all_items: ARRAY [ANY])
		do
			across all_items is x loop print (x); print (if @ x.is_last then "%N" else " " end) end
		end
end

class NODE feature
	next: detachable NODE
	mark: INTEGER
	link (other: NODE) do next := other end
	set_mark do mark := 1 end
end

once class SUIT create hearts, spades feature
	rank: INTEGER
	hearts once rank := 1 end
	spades once rank := 2 end
end
