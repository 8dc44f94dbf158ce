//! One violation, with all that any format says of it.

use crate::SetAsideBy;
use crate::quote::Quoter;
use scoopc_ir::{Diagnosis, Kind, MemoryObject, Participant, Runtime, Trace, Wait};
use serde::Serialize;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub runtime: Option<Runtime>,
    /// A noun phrase.
    pub message: String,
    /// It stays the same while the finding's own lines do, wherever they move in their functions.
    pub fingerprint: String,
    pub participants: Vec<Party>,
    pub object: Option<MemoryObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_aside_by: Option<SetAsideBy>,
    /// For a deadlock: one for each participant.
    #[serde(skip)]
    pub(crate) waits: Vec<Wait>,
    /// Whether more is known of it than the last step of its run.
    #[serde(skip)]
    pub(crate) is_diagnosed: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Party {
    #[serde(flatten)]
    pub participant: Participant,
    pub end_column: u32,
}

impl std::ops::Deref for Party {
    type Target = Participant;

    fn deref(&self) -> &Participant {
        &self.participant
    }
}

/// What follows the name and the place of one that waits.
pub(crate) fn object_of_wait(wait: &Wait) -> String {
    let (waits, holders) = (&wait.waits, wait.held_by.join(", "));
    if holders.is_empty() {
        waits.clone()
    } else if wait.has_holder_ended {
        format!("{waits}, which {holders} has left locked at its end")
    } else {
        format!("{waits}, held by {holders}")
    }
}

fn diagnose(kind: Kind, trace: &Trace) -> Diagnosis {
    let of_wait = |wait: &Wait| Participant {
        processor: wait.processor.clone(),
        position: wait.position.clone(),
        action: format!("waits {}", object_of_wait(wait)),
        state: wait.state.clone(),
    };
    let last = trace.steps.last().map(|step| Participant {
        processor: step.processor.clone(),
        position: step.position.clone(),
        action: step.action.clone(),
        ..Participant::default()
    });
    Diagnosis {
        message: crate::rules::rule(kind).title.to_owned(),
        participants: if trace.waits.is_empty() {
            Vec::from_iter(last)
        } else {
            trace.waits.iter().map(of_wait).collect()
        },
        object: None,
    }
}

/// Without the numbers of blocks, the indices and the offsets, which change from run to run.
pub(crate) fn without_numbers(name: &str) -> String {
    let mut is_in_number = false;
    let mut plain = name.to_owned();
    plain.retain(|character| {
        is_in_number = matches!(character, '#' | '+') || is_in_number && character.is_ascii_digit();
        let is_dropped = is_in_number;
        is_in_number |= character == '[';
        !is_dropped
    });
    plain
}

impl Finding {
    pub(crate) fn new(kind: Kind, runtime: Option<Runtime>, trace: &Trace) -> Finding {
        let known = trace
            .diagnosis
            .clone()
            .filter(|_| !matches!(kind, Kind::Ltl | Kind::Ctl));
        let is_diagnosed = known.is_some() || !trace.waits.is_empty();
        let Diagnosis {
            message,
            participants,
            object,
        } = known.unwrap_or_else(|| diagnose(kind, trace));
        let party = |participant: Participant| Party {
            end_column: participant.position.column + 1,
            participant,
        };
        Finding {
            kind,
            runtime,
            message,
            fingerprint: String::new(),
            participants: participants.into_iter().map(party).collect(),
            object,
            set_aside_by: None,
            waits: trace.waits.clone(),
            is_diagnosed,
        }
    }

    /// The participants, without those of a deadlock that only queue up behind the others.
    pub(crate) fn principals(&self) -> Vec<&Party> {
        let names = self.waits.iter().map(|wait| &wait.processor);
        let indices = HashMap::<_, _>::from_iter(names.zip(0..));
        let awaited = |index: usize| {
            let names = self.waits[index].waits_for.iter();
            names.filter_map(|name| indices.get(name).copied())
        };
        let mut waiters = vec![0; self.waits.len()];
        (0..waiters.len())
            .flat_map(awaited)
            .for_each(|index: usize| waiters[index] += 1);
        let mut unawaited = Vec::from_iter((0..waiters.len()).filter(|&it| waiters[it] == 0));
        let mut bystanders = HashSet::new();
        while let Some(index) = unawaited.pop() {
            for other in awaited(index) {
                bystanders.insert(index);
                waiters[other] -= 1;
                unawaited.extend((waiters[other] == 0).then_some(other));
            }
        }
        let parties = self.participants.iter().enumerate();
        let principals = parties.filter(|(index, _)| !bystanders.contains(index));
        principals.map(|(_, party)| party).collect()
    }

    /// Adds what takes the text of the sources.
    pub(crate) fn complete(&mut self, quoter: &Quoter) {
        for party in &mut self.participants {
            party.end_column = quoter.end_column(&party.position);
        }
        self.fingerprint = crate::fingerprint::of(self, quoter);
    }
}
