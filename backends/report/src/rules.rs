//! What each kind of violation is, and what usually mends it.

use scoopc_ir::Kind;

pub(crate) struct Rule {
    /// A noun phrase.
    pub title: &'static str,
    pub description: &'static str,
    pub help: &'static str,
}

pub(crate) fn rule(kind: Kind) -> Rule {
    let [title, description, help] = match kind {
        Kind::Deadlock => [
            "a deadlock",
            "Under some schedule, a thread or processor waits for something that nothing can bring about.",
            "Take locks in one order everywhere, and make sure that each wait has a signal or a change of state that ends it.",
        ],
        Kind::Contract => [
            "a broken contract",
            "Under some schedule, a precondition, postcondition, invariant or check is false.",
            "A false precondition is the caller's fault. If it is about a separate object, test it in the same reservation, or make it a wait condition.",
        ],
        Kind::VoidCall => [
            "a call on a void target",
            "Under some schedule, a feature is called on a reference that is Void.",
            "Attach the target before the call, or test it with `attached`.",
        ],
        Kind::Exception => [
            "an unhandled exception",
            "Under some schedule, an exception ends the root procedure, or is lost after an asynchronous call.",
            "Remove its cause, or rescue it. A client learns of a supplier's failure only at a later query.",
        ],
        Kind::Assertion => [
            "a failed assertion",
            "Under some schedule and input, an `assert` is false or the program aborts.",
            "Follow the trace to the write that gave an operand its value. A test and the action that depends on it often need one critical section.",
        ],
        Kind::DataRace => [
            "a data race",
            "Two threads access the same byte with nothing to order them. One writes, and one is not atomic.",
            "Hold one lock at both accesses, make the object atomic, or order the accesses by a join. `volatile` orders nothing.",
        ],
        Kind::Memory => [
            "a fault of memory",
            "Under some schedule and input, an access or a free is invalid, or a lock or a thread is misused.",
            "Keep the object alive until every thread that uses it is done, and keep indices within bounds.",
        ],
        Kind::Overflow => [
            "undefined arithmetic",
            "Under some schedule and input, a signed result or a shift is out of range, or a divisor is zero.",
            "Test the operands first, or use a wider or an unsigned type.",
        ],
        Kind::ExitStatus => [
            "a failing exit",
            "Under some schedule, the program ends with a status other than 0.",
            "Follow the trace to the test that made the program give up.",
        ],
        Kind::Ltl => [
            "a run that breaks the formula",
            "Some run does not satisfy the linear-time formula.",
            "If the run's loop starves a thread that could move, check again with `--fair`.",
        ],
        Kind::Ctl => [
            "a false formula",
            "The branching-time formula is false in the initial state.",
            "Check its parts one by one to find the one that fails.",
        ],
        Kind::Covered => [
            "a run to the target",
            "Some run of the model gets to its target.",
            "The trace has the steps that lead there.",
        ],
    };
    Rule {
        title,
        description,
        help,
    }
}
