note
	description: "Assertions that compare."

class
	EQA_COMMONLY_USED_ASSERTIONS

inherit
	EQA_ASSERTIONS

feature -- Assertions

	assert_equal (tag: READABLE_STRING_GENERAL; expected, actual: detachable ANY)
		do
			assert (tag, expected ~ actual)
		end

	assert_not_equal (tag: READABLE_STRING_GENERAL; expected, actual: detachable ANY)
		do
			disassert (tag, expected ~ actual)
		end

	assert_reference_equal (tag: READABLE_STRING_GENERAL; expected, actual: detachable ANY)
		do
			assert (tag, expected = actual)
		end

	assert_not_reference_equal (tag: READABLE_STRING_GENERAL; expected, actual: detachable ANY)
		do
			disassert (tag, expected = actual)
		end

	assert_integers_equal (tag: READABLE_STRING_GENERAL; expected, actual: INTEGER)
		do
			assert (tag, expected = actual)
		end

	assert_integers_not_equal (tag: READABLE_STRING_GENERAL; expected, actual: INTEGER)
		do
			disassert (tag, expected = actual)
		end

	assert_characters_equal (tag: READABLE_STRING_GENERAL; expected, actual: CHARACTER)
		do
			assert (tag, expected = actual)
		end

	assert_characters_not_equal (tag: READABLE_STRING_GENERAL; expected, actual: CHARACTER)
		do
			disassert (tag, expected = actual)
		end

	assert_booleans_equal (tag: READABLE_STRING_GENERAL; expected, actual: BOOLEAN)
		do
			assert (tag, expected = actual)
		end

	assert_booleans_not_equal (tag: READABLE_STRING_GENERAL; expected, actual: BOOLEAN)
		do
			disassert (tag, expected = actual)
		end

	assert_strings_equal (tag: READABLE_STRING_GENERAL; expected, actual: READABLE_STRING_GENERAL)
		do
			assert (tag, expected.same_string (actual))
		end

	assert_strings_not_equal (tag: READABLE_STRING_GENERAL; expected, actual: READABLE_STRING_GENERAL)
		do
			disassert (tag, expected.same_string (actual))
		end

	assert_strings_case_insensitive_equal (tag, expected, actual: READABLE_STRING_GENERAL)
		do
			assert (tag, expected.is_case_insensitive_equal (actual))
		end

	assert_attached (tag: READABLE_STRING_GENERAL; object: detachable ANY)
		do
			assert (tag, object /= Void)
		end

	assert_void (tag: READABLE_STRING_GENERAL; object: detachable ANY)
		do
			assert (tag, object = Void)
		end

	assert_predicate (tag: READABLE_STRING_GENERAL; test: PREDICATE)
		do
			assert (tag, test.item (Void))
		end

	assert_arrays_equal (tag: READABLE_STRING_GENERAL; expected, actual: ARRAY [detachable ANY])
		do
			assert (tag, expected.count = actual.count and then ∀ i: 0 |..| (actual.count - 1) ¦ expected [expected.lower + i] ~ actual [actual.lower + i])
		end

end
