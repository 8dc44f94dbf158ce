//! What holds for every language: pages, SARIF, replays, the library's one call, hard inputs.

mod browser;
mod encodings;
mod findings;
mod formulas;
mod fuzz;
mod hard_inputs;
mod limits;
mod manual;
mod outputs;
mod own_engine;
mod safeguards;
mod set_aside;
mod structure;
#[path = "../support.rs"]
mod support;
mod tutorials;

/// An input of each language with a violation, and the flags that show it.
const FAULTY: [(&str, &str); 5] = [
    (
        "examples/philosophers",
        "-D seats=2 -D one_fork_at_a_time=True",
    ),
    ("examples/c/transfer.c", ""),
    ("examples/nets/crossed_locks.net", "--property deadlock"),
    ("examples/services/hidden_deadlock.svc", ""),
    ("examples/lmntal/forks.lmn", "--property deadlock"),
];
