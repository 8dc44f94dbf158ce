//! Deadlocks that show in no single state: a component never progresses while others loop.
//!
//! Once every state is stored, this computes for each the busy components that cannot progress on
//! any path from it. That is a greatest fixpoint, and sweeping from deep to shallow finds it fast.

use super::layout::REVISITED;
use super::owners::{read_states, write_state};
use super::visited::Address;
use super::{Breadth, Context};
use crate::reduce::Expansion;
use crate::space::{Fact, MoveResult};
use crate::spread::out_of_step;
use crate::{Limit, Slot, TransitionSystem};
use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

/// The states between two looks at the limits, and two rounds of questions to other processes.
const BATCH: usize = 4096;

/// A packed state, and the components that are stuck there.
type Stuck = (Vec<u64>, Vec<Slot>);

/// A bit per stored state and slot, set once the slot is known not to be stuck there.
struct Cleared {
    shards: Vec<FixedBitSet>,
    slots: usize,
}

impl Cleared {
    fn has(&self, (shard, position): Address, slot: Slot) -> bool {
        self.shards[shard].contains(position * self.slots + slot.index())
    }

    /// Returns whether that is news.
    fn add(&mut self, (shard, position): Address, slot: Slot) -> bool {
        !self.shards[shard].put(position * self.slots + slot.index())
    }

    /// Clears all slots but the `stuck` ones.
    fn set(&mut self, (shard, position): Address, stuck: &[Slot]) {
        let first = position * self.slots;
        self.shards[shard].insert_range(first..first + self.slots);
        for slot in stuck.iter() {
            self.shards[shard].remove(first + slot.index());
        }
    }
}

/// What depends on a successor that another process stores.
struct RemoteDependency {
    source: Address,
    /// Each slot that may be stuck, with its name in the successor.
    slots: SmallVec<[[Slot; 2]; 4]>,
}

struct Fixpoint<'a, 'c, 's, S: TransitionSystem> {
    breadth: &'a Breadth,
    context: &'a Context<'c, 's, S>,
    cleared: Cleared,
    /// The states of this sweep in which something may be stuck.
    open: Vec<(u32, u32)>,
    has_changed: bool,
    /// For each process: successors to ask it about, and what depends on each.
    questions: Vec<Vec<u8>>,
    dependencies: Vec<Vec<RemoteDependency>>,
    state: Vec<Fact>,
    expansion: Expansion,
    stuck: Vec<Slot>,
}

impl Breadth {
    /// The shallowest state in which some components are stuck for ever.
    pub(super) fn starving<S: TransitionSystem>(
        &self,
        context: &Context<S>,
    ) -> Result<Option<Stuck>, Limit> {
        let (slots, team) = (context.space.components.slot_count(), context.team);
        let sizes = self
            .visited
            .shards
            .iter()
            .map(|shard| shard.table.capacity() * slots);
        context
            .monitor
            .may_allocate(sizes.clone().sum::<usize>() / 8)?;
        let shards = sizes.map(FixedBitSet::with_capacity).collect();
        let mut fixpoint = Fixpoint {
            breadth: self,
            context,
            cleared: Cleared { shards, slots },
            questions: vec![Vec::new(); team.count()],
            dependencies: (0..team.count()).map(|_| Vec::new()).collect(),
            open: Default::default(),
            has_changed: Default::default(),
            state: Default::default(),
            expansion: Default::default(),
            stuck: Default::default(),
        };
        let levels = self.visited.by_depth(context.monitor)?;
        for depth in (0..=self.statistics.depth as usize).rev() {
            fixpoint.sweep(levels.groups(depth).flatten())?;
        }
        let address = |(shard, position): (u32, u32)| (shard as usize, position as usize);
        loop {
            let open = std::mem::take(&mut fixpoint.open);
            fixpoint.has_changed = false;
            fixpoint.sweep(open.into_iter().map(address))?;
            if !team.gather(fixpoint.has_changed)?.contains(&true) {
                break;
            }
        }
        let own = fixpoint.open.last().copied().map(address).map(|address| {
            fixpoint.load(address);
            (self.visited.get(address).to_vec(), fixpoint.stuck)
        });
        let all = team.gather(own)?.into_iter().flatten();
        Ok(all.min_by_key(|(packed, _)| self.visited.layout.depth(packed)))
    }
}

impl<S: TransitionSystem> Fixpoint<'_, '_, '_, S> {
    fn sweep(&mut self, addresses: impl Iterator<Item = Address>) -> Result<(), Limit> {
        let mut addresses = addresses.peekable();
        loop {
            self.context.monitor.poll()?;
            for address in addresses.by_ref().take(BATCH) {
                self.load(address);
                let before = self.stuck.len();
                self.narrow(address);
                self.clear_twins();
                self.has_changed |= self.stuck.len() != before;
                self.cleared.set(address, &self.stuck);
                if !self.stuck.is_empty() {
                    self.open.push((address.0 as u32, address.1 as u32));
                }
            }
            if !self.resolve_dependencies(addresses.peek().is_some())? {
                return Ok(());
            }
        }
    }

    /// Unpacks a state, and lists what may be stuck there.
    fn load(&mut self, address: Address) {
        let components = &self.context.space.components;
        let visited = &self.breadth.visited;
        visited
            .layout
            .unpack(components.slots(), visited.get(address), &mut self.state);
        self.stuck.clear();
        let busy = components.busy(&self.state);
        self.stuck
            .extend(busy.filter(|&slot| !self.cleared.has(address, slot)));
    }

    /// Drops from `stuck` what progresses in one move, or is cleared in a successor.
    fn narrow(&mut self, source: Address) {
        let Breadth {
            reductions,
            visited,
            owners,
            ..
        } = self.breadth;
        let space = &*self.context.space;
        let out = &mut self.expansion;
        let stuck = &mut self.stuck;
        let whole = visited.get(source)[0] & REVISITED != 0;
        let mut misses = Vec::new();
        let expanded = "the search has taken these moves";
        reductions
            .select(space, &self.state, whole, out, &mut misses)
            .expect(expanded);
        let moves = out.leaves.iter().flat_map(|&leaf| space.steps.moves(leaf));
        let moves: SmallVec<[_; 16]> = moves.collect();
        for &id in &moves {
            let goes_on = space.steps[id].result == MoveResult::Write;
            stuck.retain(|slot| goes_on && !space.steps.about(id).progress.contains(slot));
        }
        for &id in &moves {
            if stuck.is_empty() {
                return;
            }
            reductions
                .successor(space, &self.state, id, out, &mut misses)
                .expect(expanded);
            let mut packed: SmallVec<[u64; 8]> = smallvec::smallvec![0; visited.layout.words];
            visited
                .layout
                .pack(&space.components, &out.next, 0, &mut packed);
            let owner = owners.of(&packed);
            if owner == owners.own {
                let next = visited.find(&packed).expect(expanded);
                stuck.retain(|&slot| !self.cleared.has(next, out.renamed(slot)));
            } else {
                let slots = stuck
                    .iter()
                    .map(|&slot| [slot, out.renamed(slot)])
                    .collect();
                write_state(&packed, &mut self.questions[owner]);
                self.dependencies[owner].push(RemoteDependency { source, slots });
            }
        }
    }

    /// Where one of some twins is not stuck, none is.
    fn clear_twins(&mut self) {
        let (twins, stuck) = (&self.expansion.twins, &mut self.stuck);
        for (cleared, follower) in twins
            .iter()
            .copied()
            .chain(twins.iter().map(|&(twin, first)| (first, twin)))
        {
            if !stuck.contains(&cleared) {
                stuck.retain(|&slot| slot != follower);
            }
        }
    }

    /// Asks the other processes, and answers them with a bit for each slot. Returns whether any
    /// has more states to sweep.
    fn resolve_dependencies(&mut self, has_more: bool) -> Result<bool, Limit> {
        let (team, visited) = (self.context.team, &self.breadth.visited);
        let questions = self.questions.iter_mut().map(std::mem::take).collect();
        let (have_more, questions) = team.deliver(has_more, questions)?;
        let slots = self.cleared.slots;
        let width = self.cleared.slots.div_ceil(8).max(1);
        let answer = |load: &Vec<u8>| {
            let mut bits = Vec::new();
            for packed in read_states(load).chunks_exact(visited.layout.words) {
                let address = visited.find(packed).ok_or_else(out_of_step)?;
                let start = bits.len();
                bits.resize(start + width, 0);
                for slot in (0..slots).filter(|&slot| self.cleared.has(address, Slot::new(slot))) {
                    bits[start + slot / 8] |= 1 << (slot % 8);
                }
            }
            Ok(bits)
        };
        let answers = questions.iter().map(answer).collect::<Result<_, Limit>>()?;
        for (dependencies, answers) in self
            .dependencies
            .iter_mut()
            .zip(team.deliver((), answers)?.1)
        {
            for (dependency, bits) in dependencies.drain(..).zip(answers.chunks_exact(width)) {
                for [here, there] in dependency.slots {
                    if bits[there.index() / 8] >> (there.index() % 8) & 1 == 1 {
                        self.has_changed |= self.cleared.add(dependency.source, here);
                    }
                }
            }
        }
        Ok(have_more.contains(&true))
    }
}
