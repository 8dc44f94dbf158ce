//! Picks from the notes of a run those that a reader needs.

use super::names::thread_name;
use super::{Narrator, Note};
use crate::World;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;

/// With more notes before the first thread starts, their writes are left out.
pub(super) const MAX_PREPARATION: usize = 12;

impl Narrator<'_> {
    /// The notes that matter, with those of one thread at one line joined. The violation is about
    /// these addresses.
    pub(super) fn steps(&self, world: &World, addresses: &[u64]) -> Vec<Step> {
        let (mut first_user, mut shared, mut written) =
            (HashMap::default(), HashSet::default(), HashSet::default());
        let start = self
            .notes
            .iter()
            .position(|note| note.object.is_some() || self.untold > 0)
            .unwrap_or(0);
        for (position, note) in self.notes.iter().enumerate() {
            let Some((object, is_write)) = note.access else {
                continue;
            };
            shared.extend(
                Some(object)
                    .filter(|_| *first_user.entry(object).or_insert(note.thread) != note.thread),
            );
            written.extend(Some(object).filter(|_| is_write && position >= start));
        }
        let is_alone = world.threads.len() == 1;
        let is_idle = |change: &Change| change.old == change.new;
        let matters = |&(position, note): &(usize, &Note)| {
            note.access.is_none_or(|(object, is_write)| {
                if is_alone {
                    is_write && !note.change.as_ref().is_some_and(is_idle)
                } else if is_write {
                    // Threads show what they read of a long preparation.
                    shared.contains(&object) && (position >= start || start <= MAX_PREPARATION)
                } else {
                    shared.contains(&object)
                        && position >= start
                        && (written.contains(&object) || start > MAX_PREPARATION)
                }
            })
        };
        let mut steps = Vec::<Step>::new();
        for (_, note) in self.notes.iter().enumerate().filter(matters) {
            let private = note
                .in_library
                .filter(|it| self.owners.is_private(it.block));
            let change = note.change.as_ref().filter(|_| private.is_none());
            let action = match (
                private.map(|it| &self.program.procs[it.function].name),
                note.object,
            ) {
                // The compiler has added such a call.
                (Some(function), _) if function.starts_with("__scoopc_") => continue,
                (Some(function), _) => format!("calls `{function}`"),
                (None, Some(other)) => format!("{} {}", note.action, thread_name(world, other)),
                (None, None) => note.action.clone(),
            };
            let (processor, position) = (
                thread_name(world, note.thread),
                self.program.position(note.span),
            );
            let is_same_line = |last: &&mut Step| {
                last.processor == processor
                    && last.position.line == position.line
                    && last.position.file == position.file
                    && (last.action.len() < 60
                        || private.is_some()
                        || last.action.ends_with(&action))
            };
            match steps.last_mut().filter(is_same_line) {
                Some(last) if last.action.ends_with(&action) && change.is_none() => {}
                Some(last) if private.is_some() && last.action.contains(&action) => {}
                Some(last) => last.action = format!("{}, {action}", last.action),
                None => steps.push(Step {
                    processor,
                    position,
                    action,
                    ..Step::default()
                }),
            }
            if let Some(last) = steps.last_mut() {
                last.changes
                    .extend(change.filter(|it| !is_idle(it)).cloned());
                last.partners.extend(
                    note.object
                        .iter()
                        .chain(&note.woken)
                        .map(|&other| thread_name(world, other)),
                );
                let is_read = note.access.is_some_and(|(_, is_write)| !is_write);
                last.is_key |= !is_read && addresses.contains(&note.address);
            }
        }
        if let Some(first) = steps
            .get_mut(usize::from(
                self.notes.first().is_some_and(|it| it.edges < self.untold),
            ))
            .filter(|_| self.untold > 0)
        {
            first.action = format!("after a long run that is left out, {}", first.action);
        }
        steps
    }
}
