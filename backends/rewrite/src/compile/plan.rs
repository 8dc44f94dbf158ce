//! Plans the search for a head. It looks up one atom of each connected part in the index, follows
//! links to the others, and makes each test as early as it can.

use super::Compiled;
use super::guard::Types;
use super::side::{End, Kind, Side};
use crate::rule::{HOME, Near, Op, Operand, Register};
use crate::symbols::{Functor, Symbols};
use foldhash::{HashMap, HashSet};
use scoopc_ir::graph::{Atom, Name};
use std::ops::Range;

pub struct Planner<'r, 's> {
    pub symbols: &'s mut Symbols,
    pub types: &'s Types<'r>,
    pub side: Side<'r>,
    pub ops: Vec<Op>,
    /// The tests that are not planned yet.
    pub guard: Vec<&'r Atom>,
    pub values: HashMap<&'r str, Operand>,
    /// The free links of the head.
    pub free: Vec<(&'r str, Near)>,
    /// The ports that lead into each context that is no single atom, by its piece.
    pub entrances: HashMap<usize, Vec<Near>>,
    pub bound: HashSet<Register>,
}

/// Lists and links are everywhere, and a call of a module is rare.
fn commonness(atom: &Atom) -> u8 {
    match &atom.name {
        Name::Qualified(_) => 0,
        Name::Symbol(name) if ![".", ",", "[]", "+"].contains(&name.as_str()) => 1,
        Name::Symbol(name) if name == "[]" => 2,
        _ => 3,
    }
}

impl<'r, 's> Planner<'r, 's> {
    pub fn new(symbols: &'s mut Symbols, types: &'s Types<'r>, guard: &'r [Atom]) -> Self {
        Planner {
            symbols,
            types,
            side: Side::new(HOME + 1),
            ops: Vec::new(),
            guard: guard.iter().collect(),
            values: HashMap::default(),
            free: Vec::new(),
            entrances: HashMap::default(),
            bound: HashSet::from_iter([HOME]),
        }
    }

    /// Whether the piece matches exactly one atom.
    pub fn is_single(&self, piece: usize) -> bool {
        match self.side.pieces[piece].kind {
            Kind::Atom(_) => true,
            Kind::Typed(name) => self.types.unary.contains(name),
            Kind::Untyped(_) | Kind::Joint => false,
        }
    }

    fn is_bound(&self, piece: usize) -> bool {
        self.bound.contains(&self.side.pieces[piece].register)
    }

    /// Plans the atoms and the membranes.
    pub fn structure(&mut self, pieces: Range<usize>, cells: Range<usize>) -> Compiled<()> {
        self.test_what_is_known();
        while let Some((anchor, atom)) = self.anchor(pieces.clone()) {
            let piece = &self.side.pieces[anchor];
            let (to, cell) = (piece.register, piece.cell);
            self.find_cell(cell);
            let datum = self.symbols.datum(&atom.name, atom.links.len());
            let (within, functor) = (self.side.cells[cell].register, datum.functor);
            self.ops.push(Op::Find {
                to,
                within,
                functor,
            });
            if functor.has_value() {
                self.ops.push(Op::Is(to, datum));
            }
            self.bound.insert(to);
            self.spread(anchor);
        }
        for cell in cells {
            self.find_cell(cell);
        }
        for index in pieces {
            let piece = &self.side.pieces[index];
            if self.is_single(index) && !self.is_bound(index) {
                let message = "a value of this type has one link, to an atom of the head";
                return Err(piece.place.error(message));
            }
        }
        Ok(())
    }

    /// The atoms that links join to this one.
    fn part(&self, start: usize) -> Vec<(usize, &'r Atom)> {
        let (mut part, mut pending) = (Vec::<(usize, &Atom)>::new(), vec![start]);
        while let Some(index) = pending.pop() {
            if let Kind::Atom(atom) = self.side.pieces[index].kind
                && !self.is_bound(index)
                && part.iter().all(|&(known, _)| known != index)
            {
                part.push((index, atom));
                pending.extend(
                    self.side.pieces[index]
                        .ends
                        .iter()
                        .filter_map(|end| match end {
                            End::Piece(other, _) => Some(*other),
                            End::Free(_) => None,
                        }),
                );
            }
        }
        part
    }

    /// The atom to look up next. Parts in a membrane that is in hand go first, those with a
    /// constant before the others. The order of the text decides the rest.
    fn anchor(&self, pieces: Range<usize>) -> Option<(usize, &'r Atom)> {
        let unknown_cells = |index: usize| {
            let cells = self.side.outwards(self.side.pieces[index].cell);
            cells
                .filter(|&cell| !self.bound.contains(&self.side.cells[cell].register))
                .count()
        };
        let mut seen = HashSet::default();
        let parts = pieces.filter_map(|index| {
            let part = (!seen.contains(&index)).then(|| self.part(index))?;
            seen.extend(part.iter().map(|&(member, _)| member));
            let cost = |&&(index, atom): &&(usize, &Atom)| {
                (
                    commonness(atom) > 2,
                    unknown_cells(index),
                    commonness(atom),
                    index,
                )
            };
            let best @ (piece, atom) = *part.iter().min_by_key(cost)?;
            let is_nested = self.side.pieces[piece].cell != 0;
            let has_constant = part.len() > 1 || atom.links.is_empty();
            let urgency = match (is_nested && unknown_cells(piece) == 0, has_constant) {
                (true, true) => 0,
                (true, false) => 1,
                (false, _) => 2,
            };
            Some((urgency, best))
        });
        parts
            .min_by_key(|&(urgency, _)| urgency)
            .map(|(_, best)| best)
    }

    fn find_cell(&mut self, cell: usize) {
        let to = self.side.cells[cell].register;
        let parent = self.side.cells[cell].parent;
        if !self.bound.contains(&to) {
            self.find_cell(parent);
            let (within, functor) = (self.side.cells[parent].register, Functor::MEMBRANE);
            self.ops.push(Op::Find {
                to,
                within,
                functor,
            });
            self.check_cell(cell);
        }
    }

    /// Checks that a node is in a cell, or takes the membrane that it is in.
    fn place_in(&mut self, node: Register, cell: usize) {
        let within = self.side.cells[cell].register;
        let parent = self.side.cells[cell].parent;
        if self.bound.contains(&within) {
            return self.ops.push(Op::Inside { node, within });
        }
        let (to, from) = (within, node);
        self.ops.push(Op::Enter { to, from });
        self.check_cell(cell);
        self.place_in(within, parent);
    }

    fn check_cell(&mut self, index: usize) {
        let cell = &self.side.cells[index];
        self.bound.insert(cell.register);
        self.ops.push(Op::Header {
            membrane: cell.register,
            name: self.symbols.name(cell.name),
            allows_rules: !cell.rule_contexts.is_empty(),
            is_stable: cell.is_stable,
        });
        self.ops
            .extend(self.size(index).map(|size| Op::Size(cell.register, size)));
    }

    /// The number of nodes that the cell matches, if the text tells it.
    pub fn size(&self, cell: usize) -> Option<u32> {
        let mut size = self.side.cells[1..]
            .iter()
            .filter(|c| c.parent == cell)
            .count();
        for (index, piece) in self.side.pieces.iter().enumerate() {
            if piece.cell == cell && !matches!(piece.kind, Kind::Joint) {
                size += self.is_single(index).then_some(1)?;
            }
        }
        Some(size as u32)
    }

    /// Follows the links of a matched atom, and of those that they lead to.
    pub fn spread(&mut self, start: usize) {
        let (mut order, mut next) = (vec![start], 0);
        while let Some(&index) = order.get(next) {
            next += 1;
            let piece = &self.side.pieces[index];
            let (register, ends) = (piece.register, piece.ends.clone());
            for (port, end) in (0..).zip(ends) {
                let End::Piece(other, other_port) = end else {
                    continue;
                };
                let (from, far) = ((register, port), self.side.pieces[other].register);
                if !self.is_single(other) {
                    continue;
                } else if !self.is_bound(other) {
                    order.extend(self.follow(from, other, other_port));
                } else if !order[..next - 1].contains(&other) && order.contains(&other) {
                    self.ops.push(Op::Linked(from, (far, other_port)));
                }
            }
        }
    }

    /// Gives the piece, unless it cannot be matched by one link.
    pub fn follow(&mut self, from: (Register, u32), index: usize, port: u32) -> Option<usize> {
        let piece = &self.side.pieces[index];
        let to = piece.register;
        let cell = piece.cell;
        let kind = piece.kind;
        let datum = match kind {
            Kind::Atom(atom) => Some(self.symbols.datum(&atom.name, atom.links.len())),
            _ if piece.ends.len() == 1 => None,
            _ => return None,
        };
        let within = Some(self.side.cells[cell].register).filter(|r| self.bound.contains(r));
        self.ops.push(Op::Follow {
            to,
            from,
            functor: datum.map(|datum| datum.functor),
            port,
            within,
        });
        self.bound.insert(to);
        let valued = datum.filter(|datum| datum.functor.has_value());
        self.ops.extend(valued.map(|datum| Op::Is(to, datum)));
        if within.is_none() {
            self.place_in(to, cell);
        }
        if let Kind::Typed(name) = kind {
            self.bind(name, Operand::Unary(to));
            self.test_what_is_known();
        }
        Some(index)
    }
}
