//! A program as a net that over-approximates it.

use crate::question::{Question, names};
use crate::{PredicateAbstraction, witness};
use scoopc_engine::{Input, Job, Limits};
use scoopc_flat::{LocationId, Model};
use scoopc_ir::net::{Marking, Net, Place, Places, Transition};
use scoopc_ir::{Diagnostic, Program, Span};
use scoopc_predicates::{Class, Table, Vocabulary};
use scoopc_refine::{Outcome, Refiner};
use scoopc_search::Limit;
use scoopc_smt::Term;
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct ExportOptions {
    /// For refinement. Writing out an abstraction may take half as long again.
    pub time: Duration,
    /// Without them the net is coarser.
    pub has_transfers: bool,
    /// Leave out the moves of threads that cannot be in two states together.
    pub prunes: bool,
}

fn error(message: impl std::fmt::Display) -> Vec<Diagnostic> {
    vec![Diagnostic::error().with_message(message)]
}

/// If the net cannot cover its target, the program has no violation of the query's kinds. The last
/// line of its header says how far refinement has come.
pub fn export(
    engine: &PredicateAbstraction,
    job: &Job,
    how: ExportOptions,
) -> Result<Net, Vec<Diagnostic>> {
    let Job {
        input,
        query,
        limits,
        ..
    } = *job;
    let program = input
        .program()
        .ok_or_else(|| error("only a program has an abstraction"))?;
    let question = Question::of(query);
    if let Some(kind) = query
        .kinds
        .iter()
        .find(|kind| !question.kinds.contains(kind))
    {
        return Err(error(format!("a net cannot have {kind} as its target")));
    }
    let model = question
        .model(input, limits)
        .map_err(|limit| error(limits.reason(&limit)))?;
    let mut refiner = engine.refiner(model, query)?;
    let outcome = refiner.decide(&limits.for_at_most(how.time), &mut |witness| {
        witness::confirm(job, &question, witness)
    });
    let mut status = match &outcome {
        Outcome::Safe(_) => {
            "Refinement ended: this is the refined abstraction, which proves the program."
                .to_owned()
        }
        Outcome::Violated(_) => "Refinement ended: the program has a violation.".to_owned(),
        Outcome::Unknown(Limit::Time, _) => {
            "Refinement did not end in time, so a run to the target may be spurious.".to_owned()
        }
        Outcome::Unknown(limit, _) => format!(
            "Refinement did not end, so a run to the target may be spurious: {}.",
            limits.reason(limit)
        ),
    };
    let (predicates, table) = match outcome {
        Outcome::Safe(proof) if how.prunes => (proof.predicates, proof.table),
        _ => {
            let (round, table) = largest_table(&mut refiner, how, limits)
                .map_err(|limit| error(limits.reason(&limit)))?;
            let predicates = round.map_or(Vec::new(), |round| refiner.history[round].clone());
            if Some(&predicates) != refiner.history.last() {
                status += " But the last abstraction is too large, so this is an earlier one.";
            }
            (predicates, table)
        }
    };
    let mut net = annotated_net(program, &refiner.model, &predicates, &table).map_err(error)?;
    let model = match input {
        Input::Regions(_) => format!(" under {}", question.runtime),
        _ => String::new(),
    };
    let claim = format!(
        "If no run covers the target, the program has no violation of {}{model}.",
        names(&question.kinds)
    );
    net.notes.header.insert(0, claim);
    if !how.has_transfers && net.transitions.iter().any(|t| !t.transfers.is_empty()) {
        net = without_transfers(net);
        status += " This format has no transfers, so the net is coarser than the abstraction.";
    }
    net.notes.header.push(status);
    Ok(net)
}

/// The table of the latest round of refinement that can be written out in time, or else that
/// without predicates.
fn largest_table(
    refiner: &mut Refiner,
    how: ExportOptions,
    limits: &Limits,
) -> Result<(Option<usize>, Table), Limit> {
    let (mut rounds, mut time) = (refiner.history.len(), how.time / 4);
    while rounds > 0 {
        let predicates = refiner.history[rounds - 1].clone();
        if let Ok(table) = refiner.table(&predicates, how.prunes, &limits.for_at_most(time)) {
            return Ok((Some(rounds - 1), table));
        }
        (rounds, time) = (rounds / 2, time / 2);
    }
    Ok((None, refiner.table(&[], true, limits)?))
}

fn annotated_net(
    program: &Program,
    model: &Model,
    predicates: &[Term],
    table: &Table,
) -> Result<Net, String> {
    let vocabulary = Vocabulary::new(model, predicates)?;
    let abstraction = table.net(&|location| model.locations[location].error.is_some());
    let line = |span: Option<Span>| {
        let position = program.position(span?);
        Some(format!(
            "{}:{}",
            position.file.rsplit(['/', '\\']).next()?,
            position.line
        ))
    };
    let routine = |at: LocationId| &model.templates[model.locations[at].template].name;
    let mut net = abstraction.net.clone();
    for (index, transition) in net.transitions.iter_mut().enumerate() {
        let edge = &model.edges[abstraction.edge(index)];
        let place = line(edge.span).map_or(String::new(), |line| format!(" at {line}"));
        transition.name = Some(format!("{}{place}", routine(edge.source)).into());
    }
    let shared = table
        .shared
        .iter()
        .map(|&bits| vocabulary.describe_shared(bits).join(", "));
    let locals = table.locals.iter().map(|&local| {
        let location = &model.locations[local.location];
        let place = match line(location.span) {
            _ if location.edges.is_empty() => "ended".to_owned(),
            Some(line) => format!("at {line}"),
            None => "at its start".to_owned(),
        };
        let head = format!("{} {place}", routine(local.location));
        Vec::from_iter([head].into_iter().chain(vocabulary.describe_local(local))).join(", ")
    });
    let notes = shared
        .chain(locals)
        .chain(["a thread has failed".to_owned()]);
    net.notes.places = net
        .places
        .iter()
        .zip(notes)
        .filter(|(_, note)| !note.is_empty())
        .collect();
    net.notes
        .places
        .entry(Place(0))
        .and_modify(|note| *note = format!("the start, or {note}"));
    net.notes
        .header
        .extend(vocabulary.iter().map(|(term, class)| {
            let class = match class {
                Class::Shared => "Shared",
                Class::Local => "Local",
                Class::Mixed => "Mixed",
                Class::InterThread => "Inter-thread",
            };
            format!("{class} predicate: {}", model.terms.show(term))
        }));
    Ok(net)
}

/// Each transition with transfers leads to a shared state of its own, in which threads may make
/// them one by one. Nothing forces them to, which only adds runs.
fn without_transfers(net: Net) -> Net {
    let has_routes = |t: &Transition| t.routes().next().is_some();
    let phases = net.transitions.iter().filter(|t| has_routes(t)).count() as u32;
    let shared = net.places.shared_count() as u32;
    let moved = |place: Place| Place(place.0 + if place.0 < shared { 0 } else { phases });
    let marking = |old: &Marking| -> Marking { old.iter().map(|(p, n)| (moved(p), n)).collect() };
    let tokens = |places: &[Place]| Marking::from_iter(places.iter().map(|&place| (place, 1)));
    let mut plain = Net {
        places: Places::Threads {
            shared: shared + phases,
            local: net.places.len() as u32 - shared,
        },
        transitions: Vec::new(),
        initial: marking(&net.initial.most).into(),
        targets: net
            .targets
            .iter()
            .map(|t| marking(&t.at_least).into())
            .collect(),
        notes: net.notes.clone(),
    };
    plain.notes.places = net
        .notes
        .places
        .iter()
        .map(|(&p, note)| (moved(p), note.clone()))
        .collect();
    let mut phase = Place(shared);
    for transition in &net.transitions {
        let (mut post, mut steps) = (marking(&transition.post), Vec::new());
        if let Some(next) = net.shared_state(&post).filter(|_| has_routes(transition)) {
            post.take(next, 1);
            post.add(phase, 1);
            let routes = transition
                .routes()
                .map(|(from, to)| [from, to].map(|p| tokens(&[phase, moved(p)])));
            steps.extend(routes.chain([[tokens(&[phase]), tokens(&[next])]]));
            plain
                .notes
                .places
                .insert(phase, "other threads follow a move".to_owned());
            phase.0 += 1;
        }
        let steps = [[marking(&transition.pre), post]].into_iter().chain(steps);
        plain
            .transitions
            .extend(steps.map(|[pre, post]| Transition {
                name: transition.name.clone(),
                ..Transition::plain(pre, post)
            }));
    }
    plain
}
