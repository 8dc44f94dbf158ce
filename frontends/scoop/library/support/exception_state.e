note
	description: "The exceptions of a region. The compiler calls these features around rescue clauses."

class
	EXCEPTION_STATE

feature -- Access

	handled: detachable EXCEPTION
			-- One that was never raised stands for a failed check, or for an exception of another region.
		do
			Result := handled_cell.item
		end

	known (exception: detachable EXCEPTION): detachable EXCEPTION
		do
			if exception /= Void and then not exception.was_raised then
				refuse_exception
			end
			Result := exception
		end

feature -- Element change

	set_raised (exception: EXCEPTION)
		do
			raised_cell.put (exception)
		end

	forget_raised
		do
			raised_cell.put (Void)
		end

	set_handled (exception: detachable EXCEPTION)
		do
			handled_cell.put (exception)
		end

	enter_rescue
		do
			set_handled (if attached raised_cell.item as raised then raised else create {EXCEPTION} end)
			forget_raised
		end

	fail
		do
			set_raised (create {ROUTINE_FAILURE}.make (handled))
		end

feature {NONE} -- Implementation

	frozen raised_cell: CELL [detachable EXCEPTION]
		once
			create Result.put (Void)
		end

	frozen handled_cell: CELL [detachable EXCEPTION]
		once
			create Result.put (Void)
		end

	refuse_exception
		external
			"the object for an exception that no `raise` in this region has made"
		end

end
