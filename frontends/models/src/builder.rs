//! Collects the nodes and arcs of formats that give them in any order.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use scoopc_ir::net::{
    Count, MAX_COUNT, Marking, Net, Place, Places, TARGET_PLACE, Transfer, Transition,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arc {
    Input,
    Output,
    /// Needs its weight in tokens, and leaves them.
    Test,
    /// Needs fewer tokens than its weight.
    Inhibitor,
    Reset,
}

#[derive(Default)]
pub struct Builder {
    /// With their initial tokens.
    pub places: IndexMap<String, Count, RandomState>,
    /// With their test arcs.
    pub transitions: IndexMap<String, (Transition, Marking), RandomState>,
}

impl Builder {
    pub fn place(&mut self, name: &str) -> Place {
        let known = self.places.get_index_of(name);
        Place::new(known.unwrap_or_else(|| self.places.insert_full(name.to_owned(), 0).0))
    }

    pub fn transition(&mut self, name: &str, line: u32) -> usize {
        self.transitions.get_index_of(name).unwrap_or_else(|| {
            let transition = Transition {
                name: Some(name.into()),
                line,
                ..Transition::default()
            };
            let entry = (transition, Marking::default());
            self.transitions.insert_full(name.to_owned(), entry).0
        })
    }

    pub fn arc(
        &mut self,
        kind: Arc,
        place: Place,
        transition: usize,
        weight: Count,
    ) -> Result<(), String> {
        let (transition, tests) = &mut self.transitions[transition];
        match kind {
            Arc::Input => transition.pre.add(place, weight),
            Arc::Output => transition.post.add(place, weight),
            Arc::Test => tests.set(place, tests.get(place).max(weight)),
            Arc::Inhibitor => {
                let most = weight.checked_sub(1);
                let most = most.ok_or("an inhibitor arc needs a weight of at least 1")?;
                transition.at_most.push((place, most));
            }
            Arc::Reset => {
                let sources = &mut transition.transfers;
                if let Err(index) = sources.binary_search_by_key(&place, |t| t.source) {
                    let (source, destinations) = (place, Default::default());
                    sources.insert(
                        index,
                        Transfer {
                            source,
                            destinations,
                        },
                    );
                }
            }
        }
        let given = transition.post.get(place).saturating_add(tests.get(place));
        if given.max(transition.pre.get(place)) > MAX_COUNT {
            Err(format!("weights are limited to {MAX_COUNT} in all"))
        } else {
            Ok(())
        }
    }

    /// The net's target is the one that an export has encoded in it, if any.
    pub fn finish(self) -> Net {
        let encoded = self.places.get_index_of(TARGET_PLACE);
        let target = encoded.map(|index| Marking::from_iter([(Place::new(index), 1)]).into());
        let tokens = self.places.values().enumerate();
        let initial: Marking = tokens.map(|(i, &count)| (Place::new(i), count)).collect();
        let transitions = self.transitions.into_values().map(|(mut t, mut tests)| {
            tests.take_all(&t.pre);
            t.pre.add_all(&tests);
            for reset in t.transfers.iter() {
                tests.set(reset.source, 0);
            }
            t.post.add_all(&tests);
            t
        });
        Net {
            transitions: transitions.collect(),
            places: Places::Named(self.places.into_keys().collect()),
            initial: initial.into(),
            targets: target.into_iter().collect(),
            notes: Default::default(),
        }
    }
}
