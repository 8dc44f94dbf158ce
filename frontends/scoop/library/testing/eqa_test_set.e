note
	description: "Sets of tests for AutoTest."

deferred class
	EQA_TEST_SET

inherit
	ANY
		redefine
			default_create
		end

feature {NONE} -- Initialization

	frozen default_create
		do
			on_prepare
		end

feature -- Assertions

	assert, assert_32 (tag: READABLE_STRING_GENERAL; holds: BOOLEAN)
		do
			asserter.assert (tag, holds)
		end

	frozen asserter: EQA_ASSERTIONS
		do
			create Result
		end

	is_prepared: BOOLEAN
		do
			Result := True
		end

	has_failed: BOOLEAN

feature -- Events

	on_prepare, on_clean
		do
		end

end
