//! What a proof about threads takes for granted.

use scoopc_engine::{MemoryModel, Query, Reason, ThreadsInput};
use scoopc_ir::{Action, Caveat, Kind, MemoryAction, Program, Storage, ThreadAction};
use scoopc_runner::Rules;

/// An assumption that the user has not agreed to. No proof stands with one.
pub struct Obstacle {
    pub reason: Reason,
    pub advice: &'static str,
}

fn assumes_sequential_consistency(query: &Query) -> bool {
    query.memory_model == Some(MemoryModel::Sc)
}

/// What counts as a violation in a single run.
pub(crate) fn rules(threads: &ThreadsInput, query: &Query) -> Rules {
    Rules {
        kinds: query.safety_kinds(),
        is_sequentially_consistent: assumes_sequential_consistency(query),
        reads_older_writes: threads.has_weak_orders(query),
    }
}

pub fn obstacle(threads: &ThreadsInput, query: &Query) -> Option<Obstacle> {
    if let Some(clause) = threads
        .lost_run
        .get()
        .filter(|_| !query.kinds.contains(&Kind::Memory))
    {
        let advice = "To see that run, check `memory` too";
        return Some(Obstacle {
            reason: Reason::Unsupported(clause.clone()),
            advice,
        });
    }
    let program = threads.program();
    // Formulas are checked on the states of sequential consistency.
    let is_too_weak = !query.properties.is_empty() && !threads.is_sequentially_consistent(query);
    let weak_order = program
        .first_weak_access()
        .filter(|_| is_too_weak)
        .map(|span| (Caveat::WeakOrder, span));
    program
        .caveats
        .iter()
        .chain(&weak_order)
        .find_map(|&(caveat, span)| {
            let (clause, advice) = match caveat {
                Caveat::WeakOrder if assumes_sequential_consistency(query) => return None,
                Caveat::WeakOrder => (
                    "asks for a weak memory order, and only sequential consistency was checked",
                    "To accept a proof under sequential consistency, add `--memory-model sc`",
                ),
                Caveat::Leaks | Caveat::LateTimeout => return None,
                Caveat::CommandLine => (
                    "reads the program's arguments, and only a run without any was checked",
                    "Give the arguments after `--`, or end the command with `--` for none",
                ),
            };
            let reason = Reason::Assumption(format!("{} {clause}", program.position(span)));
            Some(Obstacle { reason, advice })
        })
}

/// A sentence on which a violation rests as much as a proof.
pub fn stubs(program: &Program) -> Option<String> {
    let names = Vec::from_iter(program.stubs.iter().map(|name| format!("`{name}`"))).join(", ");
    (!names.is_empty()).then(|| format!("These stubs return anything and touch nothing: {names}."))
}

/// In sentences.
pub fn assumptions(program: &Program, query: &Query) -> Vec<String> {
    let mut sentences = Vec::new();
    let is_weak = program.first_weak_access().is_some()
        || program
            .caveats
            .iter()
            .any(|&(caveat, _)| caveat == Caveat::WeakOrder);
    if assumes_sequential_consistency(query) || !is_weak && !query.kinds.contains(&Kind::DataRace) {
        sentences.push("Memory is sequentially consistent.".to_owned());
    } else if is_weak {
        sentences.push("Memory follows RC11, in which no value comes out of thin air.".to_owned());
    }
    let faults = [Kind::Assertion, Kind::Memory, Kind::Overflow].into_iter();
    let faults = faults.filter(|&kind| !program.conventions.goes_on_after(kind));
    let unchecked = Vec::from_iter(
        faults
            .filter(|it| !query.kinds.contains(it))
            .map(Kind::name),
    );
    if !unchecked.is_empty() {
        let kinds = unchecked.join(", ");
        sentences.push(format!(
            "A run ends at a violation of a kind that is not checked: {kinds}."
        ));
    }
    let allocates = |action: &Action| matches!(action, Action::Memory(MemoryAction::New { block, .. }) if program.blocks[*block].storage == Storage::Heap);
    if program.actions().any(|(_, action)| allocates(action)) {
        sentences.push("Allocation succeeds.".to_owned());
    }
    if program
        .actions()
        .any(|(_, action)| matches!(action, Action::Thread(ThreadAction::Spawn { .. })))
    {
        sentences.push("Every thread can be started.".to_owned());
    }
    sentences.extend(stubs(program));
    sentences.extend(program.assumptions.iter().cloned());
    let paths = program.disk.0.iter().flat_map(|files| files.paths_read());
    let paths = Vec::from_iter(paths.map(|path| format!("`{path}`")));
    if !paths.is_empty() {
        sentences.push(format!(
            "These paths stay as they are: {}.",
            paths.join(", ")
        ));
    }
    sentences
}
