//! Forgets what no thread will ask for, so that runs which differ only in that reach one state.

use super::view::{Column, Facts, View};
use super::{Memory, Viewer};
use crate::accesses::{Access, AccessId, Accesses};
use crate::futures::Future;
use smallvec::SmallVec;
use std::ops::Range;

/// What the threads of a state may still do.
pub struct Outlook<'o> {
    pub accesses: &'o Accesses,
    /// For each thread that is running.
    pub futures: SmallVec<[(u32, &'o Future); 16]>,
}

impl Outlook<'_> {
    fn future_of(&self, thread: u32) -> Option<&Future> {
        self.futures
            .iter()
            .find(|(own, _)| *own == thread)
            .map(|(_, future)| *future)
    }
}

/// All that a thread knows.
pub struct Knowledge<const N: usize>([Facts<N>; 3]);

impl<const N: usize> Knowledge<N> {
    pub fn is_within(&self, other: &Self) -> bool {
        self.0
            .iter()
            .zip(other.0)
            .all(|(own, theirs)| own.without(theirs).is_empty())
    }
}

fn push_number(mut number: u32, code: &mut Vec<u8>) {
    while number >= 0x80 {
        code.push(number as u8 | 0x80);
        number >>= 7;
    }
    code.push(number as u8);
}

impl<const N: usize> Memory<N> {
    /// What each thread that may make one of these accesses will know by then. None if no thread may.
    #[inline]
    fn common_knowledge(&self, outlook: &Outlook, accesses: &[AccessId]) -> Option<Facts<N>> {
        let known_by = |thread: u32| {
            self.viewers
                .get(thread as usize)
                .map(|viewer| viewer.current.known)
                .unwrap_or_default()
        };
        let makers = outlook
            .futures
            .iter()
            .filter(|(_, future)| future.all.has_any(accesses));
        let knowledge = makers.map(|&(thread, future)| {
            let joined_first = future
                .before_joins
                .iter()
                .filter(|(_, before)| !before.has_any(accesses));
            joined_first.fold(known_by(thread), |known, &(other, _)| {
                known | known_by(other)
            })
        });
        knowledge.reduce(|all, known| all & known)
    }

    /// Removes a message that is not its location's last. The next takes its place in the order.
    pub(super) fn forget(&mut self, index: usize) {
        let gone = self.messages.remove(index);
        let next = &mut self.messages[index];
        (next.column, next.is_update) = (gone.column, gone.is_update);
        next.witnesses.absorb(gone.witnesses);
    }

    /// Whether an update has changed nothing that a reader of the message before it would not get.
    fn is_repetition(&self, index: usize) -> bool {
        let (first, second) = (&self.messages[index - 1], &self.messages[index]);
        if !second.is_update || first.value != second.value {
            return false;
        }
        let mut own = self.facts_up_to(index, 0);
        if self.has_sc {
            own |= self.facts_up_to(index, 1);
            self.sc_writes
                .iter()
                .filter(|write| write.location == second.location)
                .for_each(|write| own.insert(write.column));
        }
        let (mut earlier, mut later) = (first.witnesses, second.witnesses);
        first.view.without(own) == second.view.without(own)
            && earlier
                .summaries()
                .into_iter()
                .zip(later.summaries())
                .all(|(earlier, later)| later.without(own | *earlier).is_empty())
    }

    /// Gives how many messages the location has left.
    fn prune_history(&mut self, mut history: Range<usize>, outlook: &Outlook) -> usize {
        let uses = &outlook.accesses.uses[self.messages[history.start].location];
        let is_read = outlook
            .futures
            .iter()
            .any(|(_, future)| future.all.has_any(&uses.reads));
        if history.len() > 1 {
            let oldest = |accesses| {
                self.common_knowledge(outlook, accesses)
                    .map_or(history.end - 1, |known| {
                        self.oldest_visible(history.clone(), known)
                    })
            };
            let (oldest_loaded, oldest_followed) = (oldest(&uses.loads), oldest(&uses.writes));
            for index in (history.start..history.end - 1).rev() {
                if index < oldest_loaded && (index < oldest_followed || self.is_covered(index)) {
                    self.forget(index);
                } else if self.is_repetition(index + 1) {
                    self.messages[index].label = self.messages.remove(index + 1).label;
                } else {
                    if !is_read {
                        self.messages[index].value = Default::default();
                    }
                    continue;
                }
                history.end -= 1;
            }
            self.messages[history.start].is_update = false;
        }
        if !is_read {
            self.messages[history.clone()]
                .iter_mut()
                .for_each(|message| message.view = View::default());
            if !uses.is_read_otherwise {
                self.messages[history.end - 1].value = self.messages[history.start].in_block;
            }
            if !outlook
                .futures
                .iter()
                .any(|(_, future)| future.all.has_any(&uses.writes))
            {
                self.messages[history.start].witnesses = Default::default();
            }
        }
        history.len()
    }

    fn prune_viewers(&mut self, outlook: &Outlook) {
        let may = |future: &Future, access| {
            outlook
                .accesses
                .id_of(access)
                .is_some_and(|id| future.all.has(id))
        };
        for (thread, viewer) in (0..).zip(&mut self.viewers) {
            match outlook.future_of(thread) {
                Some(future)
                    if viewer.unacquired == View::default()
                        || may(future, Access::AcquireFence) => {}
                Some(_) => viewer.unacquired = View::default(),
                None if viewer.current == View::default() => *viewer = Viewer::default(),
                None if outlook
                    .futures
                    .iter()
                    .any(|(_, future)| may(future, Access::Join(thread))) =>
                {
                    viewer.current.accesses |= viewer.trail.own;
                    *viewer = Viewer {
                        current: viewer.current,
                        ..Viewer::default()
                    };
                }
                None => *viewer = Viewer::default(),
            }
            let (current, unacquired) = (&mut viewer.current, &mut viewer.unacquired);
            unacquired.known = unacquired.known.without(current.known);
        }
        self.sequences.retain(|sequence| {
            let future = outlook.future_of(sequence.thread);
            future.is_some_and(|future| {
                future
                    .all
                    .has_any(&outlook.accesses.uses[sequence.location].continuations)
            })
        });
    }

    fn prune_tokens(&mut self, outlook: &Outlook) {
        let mut tokens = std::mem::take(&mut self.tokens);
        tokens.retain(|token| {
            let knowledge = self.common_knowledge(
                outlook,
                &outlook.accesses.relations[token.access].races_with,
            );
            knowledge.is_some_and(|known| !known.has(token.column))
        });
        tokens.sort_by_key(|token| (token.access, self.knowers(token.column)));
        self.tokens = tokens;
    }

    fn knowers(&self, column: Column) -> u64 {
        self.viewers.iter().fold(0, |all, viewer| {
            all << 1 | u64::from(viewer.current.known.has(column))
        })
    }

    /// One goes if it gives a read nothing, or nothing more than another that is known wherever it is.
    fn prune_sc_writes(&mut self, targets: Facts<N>, outlook: &Outlook) {
        let is_loaded = |location| {
            outlook
                .futures
                .iter()
                .any(|(_, future)| future.all.has_any(&outlook.accesses.uses[location].loads))
        };
        self.sc_writes
            .retain(|write| !(write.summary & targets).is_empty() && is_loaded(write.location));
        self.sc_writes.sort_by_key(|write| write.location);
        for index in (1..self.sc_writes.len()).rev() {
            let later = self.sc_writes[index];
            for earlier in (0..index).rev() {
                let earlier = self.sc_writes[earlier];
                let mut is_implied = earlier.location == later.location
                    && (later.summary & targets)
                        .without(earlier.summary)
                        .is_empty();
                if is_implied {
                    self.for_each_view(|view| {
                        is_implied &=
                            !view.known.has(later.column) || view.known.has(earlier.column)
                    });
                }
                if is_implied {
                    self.sc_writes.remove(index);
                    break;
                }
            }
        }
    }

    pub fn normalise(&mut self, outlook: &Outlook, columns: &mut Vec<Column>) {
        let mut start = 0;
        while let Some(first) = self.messages.get(start) {
            let count = self.messages[start..]
                .iter()
                .take_while(|message| message.location == first.location)
                .count();
            start += self.prune_history(start..start + count, outlook);
        }
        self.prune_tokens(outlook);
        self.prune_viewers(outlook);
        self.renumber(outlook, columns);
        let mut previous = None;
        for index in (0..self.messages.len()).rev() {
            let message = &self.messages[index];
            let is_only = previous.replace(message.location) != Some(message.location)
                && (index == 0 || self.messages[index - 1].location != message.location);
            if is_only
                && message.value == message.in_block
                && message.view == View::default()
                && message.witnesses == Default::default()
            {
                self.messages.remove(index);
            }
        }
        self.sequences
            .retain(|sequence| sequence.view != View::default());
        for Viewer { current, trail, .. } in &mut self.viewers {
            if trail.own.without(current.accesses).is_empty() && trail.settled == current.accesses {
                (trail.location, trail.own) = Default::default();
            }
        }
    }

    /// Gives the facts that remain the first columns, in the order of their lists.
    fn renumber(&mut self, outlook: &Outlook, columns: &mut Vec<Column>) {
        columns.resize(self.column_count.max(columns.len()), 0);
        let (mut kept, mut count) = (Facts::default(), 0);
        let mut keep = |column: &mut Column, width: usize, kept: &mut Facts<N>| {
            let old = std::mem::replace(column, count);
            for old in old..old + width as Column {
                kept.insert(old);
                columns[usize::from(old)] = count;
                count += 1;
            }
        };
        let (width, mut previous) = (self.columns_per_message(), None);
        for message in &mut self.messages {
            if previous.replace(message.location) == Some(message.location) {
                keep(&mut message.column, width, &mut kept);
            }
        }
        if !self.sc_writes.is_empty() {
            self.prune_sc_writes(kept, outlook);
        }
        self.sc_writes
            .iter_mut()
            .for_each(|write| keep(&mut write.column, 1, &mut kept));
        self.tokens
            .iter_mut()
            .for_each(|token| keep(&mut token.column, 1, &mut kept));
        self.for_each_set(|facts| facts.renumber(kept, columns));
        self.column_count = count.into();
    }

    /// That of the facts in the first so many columns. None if what the thread has done may also bind others.
    pub fn knowledge(&self, thread: u32, columns: usize) -> Option<Knowledge<N>> {
        let Viewer {
            current,
            unacquired,
            fenced,
            ..
        } = &self.viewers[thread as usize];
        (!self.has_sc).then_some(Knowledge(
            [
                current.known,
                current.known | unacquired.known,
                fenced.known,
            ]
            .map(|facts| facts.first(columns)),
        ))
    }

    /// Of two threads that are alike, this tells which comes first.
    pub fn sort_key(&self, thread: u32) -> [Facts<N>; 3] {
        let viewer = self
            .viewers
            .get(thread as usize)
            .copied()
            .unwrap_or_default();
        [
            viewer.current.known,
            viewer.current.before_fence,
            viewer.fenced.known,
        ]
    }

    /// Each pair has a thread, and the one whose view it gets.
    pub fn permute(&mut self, pairs: &[(u32, u32)]) {
        let viewers =
            SmallVec::<[_; 8]>::from_iter(pairs.iter().map(|&(_, old)| self.viewers[old as usize]));
        pairs
            .iter()
            .zip(viewers)
            .for_each(|(&(new, _), viewer)| self.viewers[new as usize] = viewer);
        for sequence in &mut self.sequences {
            sequence.thread = pairs
                .iter()
                .find(|&&(_, old)| old == sequence.thread)
                .map_or(sequence.thread, |&(new, _)| new);
        }
        self.sequences
            .sort_unstable_by_key(|sequence| (sequence.location, sequence.thread));
    }

    /// Adds bytes that tell it from each other memory that has been normalised, whatever the labels.
    pub fn encode(&self, numbers: impl ExactSizeIterator<Item = u32>, code: &mut Vec<u8>) {
        let (bytes, has_sc) = (self.column_count.div_ceil(8), self.has_sc);
        let sizes = [
            numbers.len(),
            self.messages.len(),
            self.viewers.len(),
            self.sequences.len(),
            self.tokens.len(),
            self.sc_writes.len(),
            bytes,
        ];
        sizes
            .into_iter()
            .for_each(|size| push_number(size as u32, code));
        numbers.for_each(|number| push_number(number, code));
        // Most sets are empty, so a byte tells which of the next few are not.
        let push_sets = |sets: &[Facts<N>], code: &mut Vec<u8>| {
            code.push(
                sets.iter()
                    .fold(0, |mask, set| mask << 1 | u8::from(!set.is_empty())),
            );
            sets.iter()
                .filter(|set| !set.is_empty())
                .for_each(|set| set.encode(bytes, code));
        };
        let push_view = |view: &View<N>, code: &mut Vec<u8>| match has_sc {
            true => push_sets(
                &[view.known, view.fences, view.before_fence, view.accesses],
                code,
            ),
            false => view.known.encode(bytes, code),
        };
        for message in &self.messages {
            push_number(
                message.location.as_u32() << 1 | u32::from(message.is_update),
                code,
            );
            push_number(message.value.as_u32(), code);
            push_view(&message.view, code);
            if has_sc {
                push_sets(
                    &{ message.witnesses }.summaries().map(|summary| *summary),
                    code,
                );
            }
        }
        for Viewer {
            current,
            unacquired,
            fenced,
            trail,
        } in &self.viewers
        {
            if has_sc {
                [current, unacquired, fenced]
                    .into_iter()
                    .for_each(|view| push_view(view, code));
                push_number(
                    trail.location.map_or(0, |location| location.as_u32() + 1),
                    code,
                );
                push_sets(&[trail.own, trail.settled], code);
            } else {
                push_sets(&[current.known, unacquired.known, fenced.known], code);
            }
        }
        for sequence in &self.sequences {
            [sequence.location.as_u32(), sequence.thread]
                .into_iter()
                .for_each(|number| push_number(number, code));
            push_view(&sequence.view, code);
        }
        self.tokens
            .iter()
            .for_each(|token| push_number(token.access.as_u32(), code));
        for write in &self.sc_writes {
            push_number(write.location.as_u32(), code);
            write.summary.encode(bytes, code);
        }
    }
}
