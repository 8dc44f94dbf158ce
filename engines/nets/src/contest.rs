//! Answers the formulas of a property file of the Model Checking Contest.

use crate::inquiry::{Answer, ask};
use scoopc_engine::{Details, Engine, Limits, NetInput, Query, Reason};
use scoopc_ir::net::{Condition, Formula, Goal, Net, Place, Question, Tokens};
use scoopc_search::Monitor;
use serde_json::{Value, json};
use std::time::Duration;

/// Open formulas take turns, so that a hard one does not use up the time of the easy ones.
const FIRST_TURN: Duration = Duration::from_millis(250);
const GROWTH: u32 = 4;

/// What is known of one formula.
struct Inquiry<'a> {
    formula: &'a Formula,
    answer: Result<Value, Reason>,
    engine: &'static str,
    /// For a bound: a sum that is reached, and one that is not.
    reached: u128,
    unreachable: Option<u128>,
}

type Ask<'a> = &'a dyn Fn(&Goal) -> (Answer, &'static str);

fn total(places: &[Place], tokens: &Tokens) -> u128 {
    places.iter().map(|&place| tokens.get(place)).sum()
}

impl Inquiry<'_> {
    fn is_open(&self) -> bool {
        matches!(self.answer, Err(Reason::Unfinished | Reason::Time(_)))
    }

    fn advance(&mut self, net: &Net, ask: Ask) -> Result<Value, Reason> {
        let (goal, truth) = match &self.formula.question {
            Question::Reachable(goal) => (goal, true),
            Question::Unreachable(goal) => (goal, false),
            Question::Bound(places) => return self.bound(net, places, ask),
        };
        let answer;
        (answer, self.engine) = ask(goal);
        match answer {
            Answer::Reached(_) => Ok(truth.into()),
            Answer::Unreachable => Ok((!truth).into()),
            Answer::Unknown(reason) => Err(reason),
        }
    }

    /// Asks for ever larger sums, and then bisects. Most bounds are reached at the start or after
    /// the first step, so those are asked about first.
    fn bound(&mut self, net: &Net, places: &[Place], ask: Ask) -> Result<Value, Reason> {
        let start = total(places, &Tokens::from(&net.initial.least));
        self.reached = self.reached.max(start);
        while self.unreachable != Some(self.reached + 1) {
            let wanted = match self.unreachable {
                Some(unreachable) => self.reached.midpoint(unreachable),
                None => self.reached + (self.reached - start).max(1),
            };
            let sum = places.iter().map(|&place| (place, 1));
            let answer;
            (answer, self.engine) = ask(&Goal::Condition(Condition::at_least(sum, wanted as i128)));
            match answer {
                Answer::Reached(run) => {
                    self.reached = run.replay(net).map_or(wanted, |end| total(places, &end))
                }
                Answer::Unreachable => self.unreachable = Some(wanted),
                Answer::Unknown(reason) => return Err(reason),
            }
        }
        Ok(json!(self.reached))
    }

    fn line(&self) -> String {
        let id = &self.formula.id;
        match &self.answer {
            Ok(value) => {
                let techniques = match self.engine {
                    "stubborn" => "EXPLICIT STUBBORN_SETS STRUCTURAL_REDUCTION",
                    "equation" => "SAT_SMT TOPOLOGICAL STRUCTURAL_REDUCTION",
                    _ => "EXPLICIT",
                };
                let value = value.to_string().to_uppercase();
                format!("FORMULA {id} {value} TECHNIQUES {techniques}")
            }
            Err(_) => format!("FORMULA {id} CANNOT_COMPUTE"),
        }
    }
}

/// The contest's lines and the section `formulas`, and why the first open formula has no answer.
pub fn answer_formulas(
    input: &NetInput,
    query: &Query,
    engines: &[Box<dyn Engine>],
    limits: &Limits,
) -> (Details, Option<Reason>) {
    let mut inquiries = Vec::from_iter(input.formulas.iter().map(|formula| Inquiry {
        formula,
        answer: Err(Reason::Unfinished),
        engine: "",
        reached: 0,
        unreachable: None,
    }));
    let mut turn = FIRST_TURN;
    while let open @ 1.. = inquiries.iter().filter(|it| it.is_open()).count() {
        let stop = limits.poll().err();
        for inquiry in inquiries.iter_mut().filter(|it| it.is_open()) {
            let ask = |goal: &Goal| {
                // The processes of a cluster must ask the same questions, whatever their clocks say.
                let limits = if open == 1 || limits.peers.is_some() {
                    limits.clone()
                } else {
                    limits.for_at_most(turn)
                };
                ask(engines, &input.net, goal, query, &limits)
            };
            inquiry.answer = match stop.clone().or_else(|| limits.poll().err()) {
                Some(limit) => Err(limits.reason(&limit)),
                None => inquiry.advance(&input.net, &ask),
            };
        }
        if stop.is_some() {
            break;
        }
        turn = turn.saturating_mul(GROWTH);
    }
    let entries = inquiries.iter().map(|it| {
        let (value, cause) = (it.answer.as_ref().ok(), it.answer.as_ref().err());
        json!({"id": it.formula.id, "value": value, "cause": cause})
    });
    let mut details = Details::default().with_section("formulas", Vec::from_iter(entries));
    (details.remarks).push(Vec::from_iter(inquiries.iter().map(Inquiry::line)).join("\n"));
    (
        details,
        inquiries.into_iter().find_map(|it| it.answer.err()),
    )
}
