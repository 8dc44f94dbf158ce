//! One process's share of a state space.
//!
//! A state travels as its *pieces*: its header and its molecules, by the sender's numbers. The
//! first time that a process is sent a piece, it gets the portable form too, and notes its own
//! number.

mod portable;

use crate::StateSpace;
use crate::canon::{Reader, header_of, molecules_of, put};
use crate::rule_table::RulesId;
use crate::scratch::Scratch;
use foldhash::HashMap;
use portable::PortableGraph;
use scoopc_search::{Limit, Monitor, Post, Share};

/// A molecule's number, or that of the root's rules, with the lowest bit telling which.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Piece(u64);

impl Piece {
    fn all_of(bag: Reader<'_>) -> impl Iterator<Item = Piece> {
        let rules = Piece(u64::from(header_of(bag.clone()).rules.as_u32()) << 1 | 1);
        std::iter::once(rules)
            .chain(molecules_of(bag).map(|molecule| Piece(u64::from(molecule) << 1)))
    }

    fn is_rules(self) -> bool {
        self.0 & 1 == 1
    }

    /// The bag of a root that has nothing else.
    fn bag(self) -> Vec<u8> {
        let mut bag = vec![0; 1 + usize::from(!self.is_rules())];
        put(&mut bag, self.0 >> 1);
        bag
    }
}

struct Known {
    hash: u64,
    /// A bit for each of the first 64 processes that has its portable form.
    told: u64,
}

pub(crate) struct GraphShare<'a> {
    space: &'a mut StateSpace,
    initial: Vec<u8>,
    /// Those that the program's text gives, which all processes number alike.
    symbols: usize,
    scratch: Scratch,
    known: HashMap<Piece, Known>,
    /// By sender and piece, the number here.
    numbers: HashMap<(usize, Piece), u32>,
    code: Vec<u8>,
    molecules: Vec<u32>,
}

impl<'a> GraphShare<'a> {
    /// The space holds no states.
    pub fn new(space: &'a mut StateSpace, initial: Vec<u8>) -> GraphShare<'a> {
        let symbols = space.rewriter.world.symbols.count();
        GraphShare {
            space,
            initial,
            symbols,
            scratch: Default::default(),
            known: Default::default(),
            numbers: Default::default(),
            code: Default::default(),
            molecules: Default::default(),
        }
    }

    fn portable(&mut self, piece: Piece) -> Result<PortableGraph, Limit> {
        let world = &self.space.rewriter.world;
        if world.symbols.count() != self.symbols {
            let reason = "a cluster cannot share an atom whose name is made during the search";
            return Err(Limit::Unsupported(reason.into()));
        }
        self.scratch
            .load((&world.store, &world.symbols), Reader(&piece.bag()));
        Ok(PortableGraph::of(&self.scratch.graph, world))
    }

    fn hash(&mut self, piece: Piece) -> Result<u64, Limit> {
        if let Some(known) = self.known.get(&piece) {
            return Ok(known.hash);
        }
        let hash = self.portable(piece)?.hash();
        self.known.insert(piece, Known { hash, told: 0 });
        Ok(hash)
    }

    /// Leaves in `code` each piece, with a portable form if the addressee may lack it.
    fn encode(&mut self, bag: &[u8], addressee: Option<usize>) -> Result<(), Limit> {
        self.code.clear();
        let bit = addressee.map_or(0, |index| 1_u64.unbounded_shl(index as u32));
        for piece in Piece::all_of(Reader(bag)) {
            let mut is_new = true;
            if let Some(known) = self.known.get_mut(&piece) {
                (is_new, known.told) = (known.told & bit == 0, known.told | bit);
            }
            put(&mut self.code, piece.0 << 1 | u64::from(is_new));
            if is_new {
                let portable = postcard::to_stdvec(&self.portable(piece)?);
                self.code
                    .extend(portable.expect("a portable graph is plain data"));
            }
        }
        Ok(())
    }

    fn post(&mut self, bag: &[u8], post: &mut Post) -> Result<(), Limit> {
        let add = |sum: u64, piece| self.hash(piece).map(|hash| sum.wrapping_add(hash));
        let owner = post.owner(Piece::all_of(Reader(bag)).try_fold(0, add)?);
        self.encode(bag, Some(owner))?;
        post.send(owner, &self.code);
        Ok(())
    }

    /// Reads a portable form, and gives the number that its piece has here.
    fn learn(&mut self, piece: Piece, code: &mut Reader) -> Option<u32> {
        let portable: PortableGraph;
        (portable, code.0) = postcard::take_from_bytes(code.0).ok()?;
        let world = &mut *self.space.rewriter.world;
        portable.build_in(&mut self.scratch.graph, world);
        self.scratch.parts(world).0.freeze_all();
        let bag = Reader(&world.freezer.bytes);
        if piece.is_rules() {
            Some(header_of(bag).rules.as_u32())
        } else {
            molecules_of(bag).next()
        }
    }

    /// Leaves the bag in `self.code`.
    fn decode(&mut self, sender: usize, mut code: Reader) -> Option<()> {
        let mut rules = RulesId::default();
        self.molecules.clear();
        while let Some(token) = code.next() {
            let piece = Piece(token >> 1);
            if token & 1 == 1 {
                let number = self.learn(piece, &mut code)?;
                self.numbers.insert((sender, piece), number);
            }
            let number = *self.numbers.get(&(sender, piece))?;
            if piece.is_rules() {
                rules = RulesId::from_u32(number)
            } else {
                self.molecules.push(number)
            }
        }
        self.molecules.sort_unstable();
        self.code.clear();
        for number in [0, rules.as_u32()] {
            put(&mut self.code, number);
        }
        let mut last = 0;
        for &molecule in &self.molecules {
            put(
                &mut self.code,
                molecule - std::mem::replace(&mut last, molecule),
            );
        }
        Some(())
    }
}

impl Share for GraphShare<'_> {
    fn start(&mut self, post: &mut Post) -> Result<(), Limit> {
        self.post(&self.initial.clone(), post)
    }

    /// A final state is sought.
    fn expand(
        &mut self,
        state: u32,
        post: &mut Post,
        monitor: &dyn Monitor,
    ) -> Result<bool, Limit> {
        let (mut bytes, mut ranges) = (Vec::new(), Vec::new());
        self.space.for_each_step(state, monitor, |_, bag, _| {
            ranges.push(bytes.len()..bytes.len() + bag.len());
            bytes.extend_from_slice(bag);
        })?;
        let mut bags: Vec<&[u8]> = ranges.into_iter().map(|range| &bytes[range]).collect();
        bags.sort_unstable();
        bags.dedup();
        bags.iter().try_for_each(|bag| self.post(bag, post))?;
        Ok(bags.is_empty())
    }

    fn admit(&mut self, sender: usize, code: &[u8]) -> Result<u32, Limit> {
        let garbled = || Limit::Unsupported(format!("process {sender} has sent no graph").into());
        self.decode(sender, Reader(code)).ok_or_else(garbled)?;
        Ok(self.space.states.intern(&self.code))
    }

    fn code(&mut self, state: u32) -> Result<Vec<u8>, Limit> {
        let bag = self.space.states.get(state).0.to_vec();
        self.encode(&bag, None).map(|()| self.code.clone())
    }
}
