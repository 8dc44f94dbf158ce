//! Atomic locations under RC11, as lists of messages, with a view for each thread.
//!
//! A view is a set of facts. That it knows a message means that it cannot read or write before that one any more.
//! That it knows a token means that it happens after an access which may race. A message carries the view that
//! acquiring it gives. This is the view machine of Kang and others (POPL 2017) without promises, and with RC11's
//! own rules for [`seq_cst`](sc).

mod canonical;
mod sc;
mod view;

pub use canonical::{Knowledge, Outlook};
pub use view::Facts;

use crate::accesses::{AccessId, LocationId};
use scoopc_ir::Order;
use scoopc_machine::threads::ValueId;
use std::ops::Range;
use view::{Column, View};

/// The position in the log of the step that has made a write.
pub type Label = Option<u32>;

/// RC11's order of `seq_cst` events would have a cycle.
pub struct Inconsistent;

#[derive(Clone, Copy)]
pub struct Message<const N: usize> {
    pub location: LocationId,
    pub value: ValueId,
    /// What the location's block holds.
    pub in_block: ValueId,
    pub label: Label,
    /// It has read the message before it, so that no other can come between.
    pub is_update: bool,
    /// The fact of knowing it, which a location's first message lacks. Where `seq_cst` matters, the next
    /// column is the fact of happening after it or a later write.
    column: Column,
    view: View<N>,
    witnesses: sc::Witnesses<N>,
}

#[derive(Clone, Copy, Default)]
struct Viewer<const N: usize> {
    current: View<N>,
    /// What its next acquire fence will add, and what its last release fence has left for its writes.
    unacquired: View<N>,
    fenced: View<N>,
    trail: sc::Trail<N>,
}

/// What a thread has last released at a location. Its later writes there pass that on.
#[derive(Clone, Copy)]
struct ReleaseSequence<const N: usize> {
    location: LocationId,
    thread: u32,
    view: View<N>,
}

#[derive(Clone, Copy)]
struct Token {
    access: AccessId,
    column: Column,
}

#[derive(Default)]
pub struct Memory<const N: usize> {
    /// By location, and then in modification order.
    pub messages: Vec<Message<N>>,
    viewers: Vec<Viewer<N>>,
    sequences: Vec<ReleaseSequence<N>>,
    tokens: Vec<Token>,
    sc_writes: Vec<sc::Write<N>>,
    column_count: usize,
    /// Whether there has been a `seq_cst` event that counts. It never changes within a pass.
    has_sc: bool,
}

/// The search copies one for each step, into one that it has used before.
impl<const N: usize> Clone for Memory<N> {
    fn clone(&self) -> Self {
        let mut copy = Memory::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, other: &Self) {
        self.messages.clone_from(&other.messages);
        self.viewers.clone_from(&other.viewers);
        self.sequences.clone_from(&other.sequences);
        self.tokens.clone_from(&other.tokens);
        self.sc_writes.clone_from(&other.sc_writes);
        (self.column_count, self.has_sc) = (other.column_count, other.has_sc);
    }
}

/// An atomic write.
pub struct Store {
    pub value: ValueId,
    pub order: Order,
    pub is_update: bool,
    pub label: Label,
    /// Whether the thread may write there again without releasing.
    pub may_be_continued: bool,
}

impl<const N: usize> Memory<N> {
    pub fn new(has_sc: bool) -> Self {
        Memory {
            viewers: vec![Viewer::default()],
            has_sc,
            ..Memory::default()
        }
    }

    /// Whether it has had more facts than a set holds, and so means nothing.
    pub fn has_overflowed(&self) -> bool {
        self.column_count > Facts::<N>::CAPACITY
    }

    pub fn is_crowded(&self) -> bool {
        self.column_count > Facts::<N>::CAPACITY * 3 / 4
    }

    fn new_columns(&mut self, count: usize) -> Column {
        self.column_count += count;
        (self.column_count - count) as Column
    }

    fn columns_per_message(&self) -> usize {
        1 + usize::from(self.has_sc)
    }

    #[inline]
    fn for_each_view(&mut self, mut visit: impl FnMut(&mut View<N>)) {
        for viewer in &mut self.viewers {
            [
                &mut viewer.current,
                &mut viewer.unacquired,
                &mut viewer.fenced,
            ]
            .into_iter()
            .for_each(&mut visit);
        }
        self.messages
            .iter_mut()
            .for_each(|message| visit(&mut message.view));
        self.sequences
            .iter_mut()
            .for_each(|sequence| visit(&mut sequence.view));
    }

    #[inline]
    fn for_each_set(&mut self, mut visit: impl FnMut(&mut Facts<N>)) {
        self.for_each_view(|view| visit(&mut view.known));
        if self.has_sc {
            self.for_each_summary(visit);
        }
    }

    /// The positions of its messages. There are none if all threads see what its block holds.
    #[inline]
    pub fn history(&self, location: LocationId) -> Range<usize> {
        let start = self
            .messages
            .partition_point(|message| message.location < location);
        start
            ..start
                + self.messages[start..]
                    .iter()
                    .take_while(|message| message.location == location)
                    .count()
    }

    #[inline]
    fn oldest_visible(&self, history: Range<usize>, known: Facts<N>) -> usize {
        let mut later = history.start + 1..history.end;
        later
            .rfind(|&index| known.has(self.messages[index].column))
            .unwrap_or(history.start)
    }

    /// The messages that the thread may read, or write after.
    #[inline]
    pub fn visible(&self, thread: u32, location: LocationId) -> Range<usize> {
        let history = self.history(location);
        self.oldest_visible(history.clone(), self.viewers[thread as usize].current.known)
            ..history.end
    }

    #[inline]
    fn successor(&self, index: usize) -> Option<&Message<N>> {
        self.messages
            .get(index + 1)
            .filter(|next| next.location == self.messages[index].location)
    }

    /// Whether an update has read it.
    #[inline]
    pub fn is_covered(&self, index: usize) -> bool {
        self.successor(index).is_some_and(|next| next.is_update)
    }

    /// Gives a location that has no messages its first, and returns the position of its last.
    pub fn open(&mut self, location: LocationId, in_block: impl FnOnce() -> ValueId) -> usize {
        let history = self.history(location);
        if history.is_empty() {
            let value = in_block();
            let first = Message {
                location,
                value,
                in_block: value,
                label: None,
                is_update: false,
                column: 0,
                view: View::default(),
                witnesses: Default::default(),
            };
            self.messages.insert(history.start, first);
            return history.start;
        }
        history.end - 1
    }

    /// After a plain write.
    pub fn close(&mut self, location: LocationId) {
        self.messages.drain(self.history(location));
        self.sequences
            .retain(|sequence| sequence.location != location);
    }

    /// The block has been given the latest value.
    pub fn note_write_back(&mut self, history: Range<usize>) {
        let messages = &mut self.messages[history];
        let latest = messages.last().map(|last| last.value).unwrap_or_default();
        for message in messages {
            message.in_block = latest;
        }
    }

    /// Gives its position.
    pub fn keep_only_latest(&mut self, location: LocationId) -> usize {
        let history = self.history(location);
        (history.start + 1..history.end).for_each(|_| self.forget(history.start));
        history.start
    }

    /// Leaves only the latest message, which now stands for whatever the block holds.
    pub fn collapse(&mut self, location: LocationId) {
        let index = self.keep_only_latest(location);
        let only = &mut self.messages[index];
        (only.value, only.in_block, only.label) = Default::default();
    }

    pub fn column_count(&self) -> usize {
        self.column_count
    }

    /// For locations that overlap: whoever acquires the first acquires the second.
    pub fn include(&mut self, index: usize, other: usize) {
        let view = self.messages[other].view;
        self.messages[index].view |= view;
    }

    /// The facts of a message and of those before it, at the offset in their columns.
    #[inline]
    fn facts_up_to(&self, index: usize, offset: Column) -> Facts<N> {
        let mut facts = Facts::default();
        let pairs = self.messages[..=index].windows(2).rev();
        pairs
            .take_while(|pair| pair[0].location == pair[1].location)
            .for_each(|pair| facts.insert(pair[1].column + offset));
        facts
    }

    pub fn read(&mut self, thread: u32, index: usize, order: Order) -> Result<(), Inconsistent> {
        self.turn_to(thread, Some(self.messages[index].location));
        let (seen, view) = (self.facts_up_to(index, 0), self.messages[index].view);
        let viewer = &mut self.viewers[thread as usize];
        viewer.current.known |= seen;
        *(if order.acquires() {
            &mut viewer.current
        } else {
            &mut viewer.unacquired
        }) |= view;
        match self.has_sc {
            true => self.order_read(thread, index, order == Order::SeqCst),
            false => Ok(()),
        }
    }

    /// Puts a message directly after another.
    pub fn write(&mut self, thread: u32, after: usize, store: Store) -> Result<(), Inconsistent> {
        let (before, width) = (self.messages[after], self.columns_per_message());
        let (location, index, column) = (before.location, after + 1, self.new_columns(width));
        self.turn_to(thread, Some(location));
        if let Some(next) = self.successor(after).map(|next| next.column) {
            self.for_each_set(|facts| {
                for offset in (0..width as Column)
                    .filter(|offset| facts.has(next + offset))
                    .collect::<smallvec::SmallVec<[_; 2]>>()
                {
                    facts.insert(column + offset);
                }
            });
        }
        let Store {
            value,
            label,
            is_update,
            order,
            ..
        } = store;
        self.messages.insert(
            index,
            Message {
                value,
                label,
                is_update,
                column,
                view: View::default(),
                witnesses: Default::default(),
                ..before
            },
        );
        let seen = self.facts_up_to(index, 0);
        self.viewers[thread as usize].current.known |= seen;
        if self.has_sc {
            self.order_write(thread, index, order == Order::SeqCst)?;
        }

        let viewer = &self.viewers[thread as usize];
        let mut view = if order.releases() {
            viewer.current
        } else {
            viewer.fenced
        };
        let key = |sequence: &ReleaseSequence<N>| (sequence.location, sequence.thread);
        match self
            .sequences
            .binary_search_by_key(&(location, thread), key)
        {
            Ok(own) if order.releases() => self.sequences[own].view = view,
            Ok(own) => view |= self.sequences[own].view,
            Err(position) if order.releases() && store.may_be_continued => self.sequences.insert(
                position,
                ReleaseSequence {
                    location,
                    thread,
                    view,
                },
            ),
            Err(_) => {}
        }
        if is_update {
            view |= self.messages[after].view;
        }
        // Whoever reads it learns these anyway.
        view.known = view.known.without(seen);
        self.messages[index].view = view;
        Ok(())
    }

    pub fn fence(&mut self, thread: u32, order: Order) {
        self.turn_to(thread, None);
        let viewer = &mut self.viewers[thread as usize];
        if order.acquires() {
            viewer.current |= std::mem::take(&mut viewer.unacquired);
        }
        if order == Order::SeqCst && self.has_sc {
            self.order_fence(thread);
        }
        let viewer = &mut self.viewers[thread as usize];
        if order.releases() {
            viewer.fenced = viewer.current;
        }
    }

    pub fn acquire_lock(&mut self, thread: u32, lock: LocationId) {
        self.turn_to(thread, None);
        if let Some(index) = self.history(lock).next() {
            self.viewers[thread as usize].current |= self.messages[index].view;
        }
    }

    pub fn release_lock(&mut self, thread: u32, lock: LocationId) {
        self.turn_to(thread, None);
        let index = self.open(lock, ValueId::default);
        self.messages[index].view |= self.viewers[thread as usize].current;
    }

    pub fn spawn(&mut self, parent: u32, child: u32) {
        self.turn_to(parent, None);
        self.viewers.resize(
            self.viewers.len().max(child as usize + 1),
            Viewer::default(),
        );
        self.viewers[child as usize].current = self.viewers[parent as usize].current;
    }

    pub fn join(&mut self, thread: u32, ended: u32) {
        self.turn_to(thread, None);
        self.turn_to(ended, None);
        let last = std::mem::take(&mut self.viewers[ended as usize]).current;
        self.viewers[thread as usize].current |= last;
    }

    /// Those of these accesses that have been made, and do not happen before the thread's next.
    #[inline]
    pub fn unordered(&self, thread: u32, accesses: &[AccessId]) -> impl Iterator<Item = AccessId> {
        let known = self.viewers[thread as usize].current.known;
        self.tokens
            .iter()
            .filter(move |token| !known.has(token.column) && accesses.contains(&token.access))
            .map(|token| token.access)
    }

    /// Notes an access that others must happen after. It stands for the earlier ones that it `covers`.
    pub fn add_token(&mut self, thread: u32, access: AccessId, covers: impl Fn(AccessId) -> bool) {
        let column = self.new_columns(1);
        let known = &mut self.viewers[thread as usize].current.known;
        self.tokens
            .retain(|token| !(known.has(token.column) && covers(token.access)));
        known.insert(column);
        self.tokens.push(Token { access, column });
    }
}
