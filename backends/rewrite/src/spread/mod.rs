//! One process's share of a state space.
//!
//! A state travels as its *pieces*: its header and its molecules, by the sender's numbers. The
//! first time that a process is sent a piece, it gets the portrait too, and notes its own number.

mod portrait;

use crate::StateSpace;
use crate::book::RulesId;
use crate::canon::{Reader, header_of, molecules_of, put};
use crate::workshop::Workshop;
use foldhash::HashMap;
use portrait::Portrait;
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
    /// A bit for each of the first 64 processes that has its portrait.
    told: u64,
}

pub(crate) struct GraphShare<'a> {
    space: &'a mut StateSpace,
    initial: Vec<u8>,
    /// Those that the program's text gives, which all processes number alike.
    symbols: usize,
    workshop: Workshop,
    known: HashMap<Piece, Known>,
    /// By sender and piece, the number here.
    numbers: HashMap<(usize, Piece), u32>,
    code: Vec<u8>,
    molecules: Vec<u32>,
}

impl<'a> GraphShare<'a> {
    /// The space holds no states.
    pub fn new(space: &'a mut StateSpace, initial: Vec<u8>) -> GraphShare<'a> {
        let (workshop, known, numbers, code, molecules) = Default::default();
        let symbols = space.rewriter.world.symbols.count();
        GraphShare {
            space,
            initial,
            symbols,
            workshop,
            known,
            numbers,
            code,
            molecules,
        }
    }

    fn portrait(&mut self, piece: Piece) -> Result<Portrait, Limit> {
        let world = &self.space.rewriter.world;
        if world.symbols.count() != self.symbols {
            let reason = "a cluster cannot share an atom whose name is made during the search";
            return Err(Limit::Gap(reason.into()));
        }
        (self.workshop).load((&world.store, &world.symbols), Reader(&piece.bag()));
        Ok(Portrait::of(&self.workshop.graph, world))
    }

    fn hash(&mut self, piece: Piece) -> Result<u64, Limit> {
        if let Some(known) = self.known.get(&piece) {
            return Ok(known.hash);
        }
        let hash = self.portrait(piece)?.hash();
        self.known.insert(piece, Known { hash, told: 0 });
        Ok(hash)
    }

    /// Leaves in `code` each piece, with a portrait if the addressee may lack it.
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
                let portrait = postcard::to_stdvec(&self.portrait(piece)?);
                self.code
                    .extend(portrait.expect("a portrait is plain data"));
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

    /// Reads a portrait, and gives the number that its piece has here.
    fn learn(&mut self, piece: Piece, code: &mut Reader) -> Option<u32> {
        let portrait: Portrait;
        (portrait, code.0) = postcard::take_from_bytes(code.0).ok()?;
        let world = &mut *self.space.rewriter.world;
        portrait.paint(&mut self.workshop.graph, world);
        self.workshop.parts(world).0.freeze_all();
        let bag = Reader(&world.freezer.bytes);
        match piece.is_rules() {
            true => Some(header_of(bag).rules.as_u32()),
            false => molecules_of(bag).next(),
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
            match piece.is_rules() {
                true => rules = RulesId::from_u32(number),
                false => self.molecules.push(number),
            }
        }
        self.molecules.sort_unstable();
        self.code.clear();
        [0, rules.as_u32()]
            .into_iter()
            .for_each(|number| put(&mut self.code, number));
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
        let garbled = || Limit::Gap(format!("process {sender} has sent no graph").into());
        self.decode(sender, Reader(code)).ok_or_else(garbled)?;
        Ok(self.space.states.intern(&self.code))
    }

    fn code(&mut self, state: u32) -> Result<Vec<u8>, Limit> {
        let bag = self.space.states.get(state).0.to_vec();
        self.encode(&bag, None).map(|()| self.code.clone())
    }
}
