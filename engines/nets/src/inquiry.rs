//! One question about a net, for callers that have no [`Input`] of their own.

use crate::stored::{StoredRun, net_of};
use crate::{MarkingSearch, StateEquation, StubbornSearch};
use scoopc_cover::evidence::Run;
use scoopc_engine::{
    Conclusion, Engine, Input, Job, Limits, NetInput, Query, Reason, run_portfolio,
};
use scoopc_ir::Kind;
use scoopc_ir::net::{Goal, Net};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// With a run of the net that has been replayed.
    Reached(Run),
    Unreachable,
    Unknown(Reason),
}

/// Whether the net can reach the goal. Of the query, only the options count, and not the kinds.
pub fn decide(net: &Net, goal: &Goal, query: &Query, limits: &Limits) -> Answer {
    let engines: [Box<dyn Engine>; 3] = [
        Box::new(StubbornSearch),
        Box::new(StateEquation),
        Box::new(MarkingSearch),
    ];
    ask(&engines, net, goal, query, limits).0
}

/// Also gives the engine that has had the last word.
pub(crate) fn ask(
    engines: &[Box<dyn Engine>],
    net: &Net,
    goal: &Goal,
    query: &Query,
    limits: &Limits,
) -> (Answer, &'static str) {
    let mut input = NetInput::new(net.clone(), String::new());
    input.net.targets.clear();
    let kind = match goal {
        Goal::Deadlock => Kind::Deadlock,
        Goal::Condition(condition) => {
            input.condition = Some(condition.clone());
            Kind::Covered
        }
    };
    let job = Job {
        input: &Input::Net(input),
        query: &Query {
            wants_certificates: false,
            leaks: false,
            ..query.narrowed_to(vec![kind])
        },
        limits,
        replayer: |input, query, claim, _| crate::replay(net_of(input)?, query, claim),
    };
    let (outcome, engine) = match run_portfolio(engines, job) {
        Ok(answered) => answered,
        Err(faults) => {
            let clauses = Vec::from_iter(faults.into_iter().map(|fault| fault.message));
            return (Answer::Unknown(Reason::NoEngine(clauses.join(", "))), "");
        }
    };
    let answer = match outcome.conclusion {
        Conclusion::Finished => Answer::Unreachable,
        Conclusion::Unknown(reason) => Answer::Unknown(reason),
        Conclusion::Violated(finding) => {
            let stored = finding
                .replayed
                .and_then(|it| it.claim.read::<StoredRun>().ok());
            let lost = || Answer::Unknown(Reason::ReplayFailed("it has no run".to_owned()));
            (stored.and_then(|run| run.restore(net).ok())).map_or_else(lost, Answer::Reached)
        }
    };
    (answer, engine)
}
