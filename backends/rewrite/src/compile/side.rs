//! One side of a rule as flat lists, with each link joined to its other end.

use super::Compiled;
use crate::rule::{HOME, Register};
use foldhash::{HashMap, HashSet};
use scoopc_ir::graph::{Atom, Context, Item, Place, Rule};
use std::ops::Range;

/// A membrane, or the top level.
#[derive(Default)]
pub struct Cell<'r> {
    pub register: Register,
    pub parent: usize,
    pub name: &'r str,
    pub is_stable: bool,
    pub rule_contexts: Vec<(&'r str, Place)>,
    pub rules: Vec<&'r Rule>,
}

#[derive(Clone, Copy)]
pub enum Kind<'r> {
    Atom(&'r Atom),
    /// A context that the guard gives a type.
    Typed(&'r str),
    Untyped(&'r Context),
    /// An `=`, which has been spliced out.
    Joint,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End<'r> {
    Piece(usize, u32),
    /// The link occurs once on this side.
    Free(&'r str),
}

pub struct Piece<'r> {
    pub register: Register,
    pub cell: usize,
    pub kind: Kind<'r>,
    /// The other end of each of its links.
    pub ends: Vec<End<'r>>,
    pub place: Place,
}

type Links<'r> = HashMap<&'r str, (usize, u32, bool)>;

pub struct Side<'r> {
    pub cells: Vec<Cell<'r>>,
    pub pieces: Vec<Piece<'r>>,
    /// Free links that `=` joins.
    pub wires: Vec<([&'r str; 2], Place)>,
    /// The first register that is not in use.
    pub registers: Register,
    /// Where each link first occurs, and whether it occurs again.
    pub links: Links<'r>,
    /// Those with both ends in one membrane. Their names are free again outside it.
    local_links: Links<'r>,
}

impl<'r> Side<'r> {
    pub fn new(registers: Register) -> Side<'r> {
        let top = Cell {
            register: HOME,
            ..Cell::default()
        };
        Side {
            cells: vec![top],
            pieces: Vec::new(),
            wires: Vec::new(),
            registers,
            links: HashMap::default(),
            local_links: HashMap::default(),
        }
    }

    pub fn fresh(&mut self) -> Register {
        self.registers += 1;
        self.registers - 1
    }

    /// Adds a process to a cell, and gives the new pieces.
    pub fn add(
        &mut self,
        process: &'r [Item],
        cell: usize,
        typed: &HashSet<&str>,
    ) -> Compiled<Range<usize>> {
        let first = self.pieces.len();
        self.flatten(process, cell, typed)?;
        for (name, first) in self.local_links.drain() {
            self.links.entry(name).or_insert(first);
        }
        for index in first..self.pieces.len() {
            if let Kind::Joint = self.pieces[index].kind {
                self.splice(index);
            }
        }
        Ok(first..self.pieces.len())
    }

    fn flatten(&mut self, process: &'r [Item], cell: usize, typed: &HashSet<&str>) -> Compiled<()> {
        for item in process {
            let (kind, links, place) = match item {
                Item::Atom(atom) if atom.symbol() == "=" && atom.links.len() == 2 => {
                    (Kind::Joint, &atom.links, atom.place)
                }
                Item::Atom(atom) => (Kind::Atom(atom), &atom.links, atom.place),
                Item::Context(context) if typed.contains(context.name.as_str()) => {
                    (Kind::Typed(&context.name), &context.links, context.place)
                }
                Item::Context(context) => (Kind::Untyped(context), &context.links, context.place),
                Item::Membrane(membrane) => {
                    let register = self.fresh();
                    self.cells.push(Cell {
                        register,
                        parent: cell,
                        name: &membrane.name,
                        is_stable: membrane.is_stable,
                        ..Cell::default()
                    });
                    let outer = std::mem::take(&mut self.links);
                    self.flatten(&membrane.process, self.cells.len() - 1, typed)?;
                    self.leave_membrane(outer)?;
                    continue;
                }
                Item::RuleContext(name, place) => {
                    self.cells[cell].rule_contexts.push((name, *place));
                    continue;
                }
                Item::Rule(rule) => {
                    self.cells[cell].rules.push(rule);
                    continue;
                }
            };
            if links.len() > u16::MAX.into() {
                return Err(place.error(format!("an atom is limited to {} links", u16::MAX)));
            }
            let piece = self.push(
                cell,
                kind,
                links.iter().map(|l| End::Free(l)).collect(),
                place,
            );
            for (port, link) in (0..).zip(links) {
                if typed.contains(link.as_str()) {
                    let value = self.push(cell, Kind::Typed(link), vec![End::Free(link)], place);
                    self.join((piece, port), (value, 0));
                } else {
                    self.occur(link, piece, port)?;
                }
            }
        }
        Ok(())
    }

    fn leave_membrane(&mut self, outer: Links<'r>) -> Compiled<()> {
        for (name, first @ (piece, port, is_local)) in std::mem::replace(&mut self.links, outer) {
            if is_local {
                self.local_links.insert(name, first);
            } else {
                self.occur(name, piece, port)?;
            }
        }
        Ok(())
    }

    pub fn push(&mut self, cell: usize, kind: Kind<'r>, ends: Vec<End<'r>>, place: Place) -> usize {
        let register = self.fresh();
        self.pieces.push(Piece {
            register,
            cell,
            kind,
            ends,
            place,
        });
        self.pieces.len() - 1
    }

    fn join(&mut self, (piece, port): (usize, u32), (other, other_port): (usize, u32)) {
        self.pieces[piece].ends[port as usize] = End::Piece(other, other_port);
        self.pieces[other].ends[other_port as usize] = End::Piece(piece, port);
    }

    fn occur(&mut self, link: &'r str, piece: usize, port: u32) -> Compiled<()> {
        match self.links.get_mut(link) {
            None => drop(self.links.insert(link, (piece, port, false))),
            Some((.., true)) => {
                let message = format!("the link `{link}` occurs more than twice");
                return Err(self.pieces[piece].place.error(message));
            }
            Some((first_piece, first_port, occurs_again)) => {
                *occurs_again = true;
                let other = (*first_piece, *first_port);
                self.join(other, (piece, port));
            }
        }
        Ok(())
    }

    fn splice(&mut self, joint: usize) {
        let [a, b] = [0, 1].map(|port| self.pieces[joint].ends[port]);
        if let (End::Free(a), End::Free(b)) = (a, b) {
            self.wires.push(([a, b], self.pieces[joint].place));
        }
        for (end, other) in [(a, b), (b, a)] {
            if let End::Piece(piece, port) = end {
                self.pieces[piece].ends[port as usize] = other;
            }
        }
        self.pieces[joint].ends.clear();
    }

    /// The cell and those around it, without the top level.
    pub fn outwards(&self, cell: usize) -> impl Iterator<Item = usize> + '_ {
        let all = std::iter::successors(Some(cell), |&cell| Some(self.cells[cell].parent));
        all.take_while(|&cell| cell != 0)
    }

    pub fn pieces_in(&self, cell: usize) -> impl Iterator<Item = &Piece<'r>> {
        self.pieces.iter().filter(move |piece| piece.cell == cell)
    }
}
