//! What each thread's own graph tells. It guides the search, and no proof rests on it.

use super::{Control, Effect, LetterId, PlaceId, Program};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use fixedbitset::FixedBitSet;
use scoopc_flat::{components, loop_heads};

pub struct Flow {
    /// Equal for places that reach each other, and smaller for those that come later.
    pub components: SecondaryMap<PlaceId, usize>,
    pub in_loops: EntitySet<PlaceId>,
    heads: EntitySet<PlaceId>,
    /// How many steps the thread and those that it starts need to end.
    pub distances: SecondaryMap<PlaceId, u32>,
    /// The variables that they may read before they write them.
    live: SecondaryMap<PlaceId, FixedBitSet>,
}

/// The distance from a place whose thread cannot end.
const FAR: u32 = 1 << 16;

impl Flow {
    pub fn of(program: &Program) -> Flow {
        let steps = || {
            program
                .letters
                .values()
                .map(|letter| (letter.source, letter.target))
        };
        let components = components(program.places.len(), steps());
        let mut in_loops = EntitySet::new();
        let cycles = steps().filter(|&(source, target)| components[source] == components[target]);
        in_loops.extend(cycles.map(|(source, _)| source));
        let heads = loop_heads(program.entries.values().copied(), |place| {
            program.places[place]
                .letters
                .iter()
                .map(|&letter| program.letters[letter].target)
        });
        let mut flow = Flow {
            components,
            in_loops,
            heads,
            distances: SecondaryMap::with_default(FAR),
            live: SecondaryMap::new(),
        };
        for (id, _) in program
            .places
            .iter()
            .filter(|(_, place)| place.letters.is_empty())
        {
            flow.distances[id] = 0;
        }
        let terms = &program.model.terms;
        let reads = Vec::from_iter(
            program
                .letters
                .values()
                .map(|letter| letter.command.reads(terms)),
        );
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (letter, reads) in program.letters.values().zip(&reads).rev() {
                let mut live = flow.live[letter.target].clone();
                let mut distance = flow.distances[letter.target] + 1;
                if let Effect::Starts(child) = letter.effect {
                    live.union_with(&flow.live[program.entries[child]]);
                    distance += flow.distances[program.entries[child]] % FAR;
                }
                for written in letter.command.writes() {
                    live.grow(written.index() + 1);
                    live.remove(written.index());
                }
                live.extend(reads.iter().map(|symbol| symbol.index()));
                has_changed |= !live.is_subset(&flow.live[letter.source])
                    || distance < flow.distances[letter.source];
                flow.live[letter.source].union_with(&live);
                flow.distances[letter.source] = distance.min(flow.distances[letter.source]);
            }
        }
        flow
    }

    /// By the indices of symbols.
    pub fn live(&self, control: &Control) -> FixedBitSet {
        let mut live = FixedBitSet::new();
        for place in control.places() {
            live.union_with(&self.live[place]);
        }
        live
    }

    pub fn is_in_loop(&self, program: &Program, letter: LetterId) -> bool {
        let letter = &program.letters[letter];
        self.components[letter.source] == self.components[letter.target]
    }

    /// Whether the letter is the last of a turn of a loop.
    pub fn ends_turn(&self, program: &Program, letter: LetterId) -> bool {
        self.is_in_loop(program, letter) && self.heads.contains(program.letters[letter].target)
    }
}
