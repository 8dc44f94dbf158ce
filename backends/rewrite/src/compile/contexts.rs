//! Plans what a head asks beyond its atoms: ground terms, process contexts and negations.

use super::Compiled;
use super::plan::Planner;
use super::side::{End, Kind};
use crate::rule::{Near, Op, Operand};
use scoopc_ir::graph::Negation;
use std::ops::Range;

impl<'r> Planner<'r, '_> {
    fn is_untyped(&self, piece: usize) -> bool {
        matches!(self.side.pieces[piece].kind, Kind::Untyped(_))
    }

    /// The port of a matched atom at this end.
    fn near(&self, end: End) -> Option<Near> {
        match end {
            End::Piece(piece, port) if self.is_single(piece) => {
                Some(Near::Atom(self.side.pieces[piece].register, port))
            }
            _ => None,
        }
    }

    pub fn grounds(&mut self, pieces: Range<usize>) -> Compiled<()> {
        for index in pieces {
            let piece = &self.side.pieces[index];
            let (Kind::Typed(name), false) = (piece.kind, self.is_single(index)) else {
                continue;
            };
            let roots: Option<Vec<Near>> = piece.ends.iter().map(|&end| self.near(end)).collect();
            let Some(roots) = roots.filter(|roots| !roots.is_empty()) else {
                let message = "a ground value has links, and all lead to atoms of the head";
                return Err(piece.place.error(message));
            };
            let (to, within) = (piece.register, self.side.cells[piece.cell].register);
            self.entrances.insert(index, roots.clone());
            self.ops.push(Op::Ground { to, within, roots });
            self.bind(name, Operand::Ground(to));
            self.test_what_is_known();
        }
        Ok(())
    }

    /// A free link in a membrane leads out of it, and out of those around it.
    fn add_free(&mut self, name: &'r str, near: Near, cell: usize) {
        self.free.push((name, near));
        let outermost = self.side.outwards(cell).last();
        self.ops
            .extend(outermost.map(|cell| Op::Exits(near, self.side.cells[cell].register)));
    }

    pub fn free_links(&mut self) {
        for index in (0..self.side.pieces.len())
            .filter(|&p| self.is_single(p))
            .collect::<Vec<_>>()
        {
            let piece = &self.side.pieces[index];
            let (register, cell) = (piece.register, piece.cell);
            for (port, end) in (0..).zip(piece.ends.clone()) {
                if let End::Free(name) = end {
                    self.add_free(name, Near::Atom(register, port), cell);
                }
            }
        }
    }

    /// Checks the rest of each cell: it is a context's, or there is none.
    pub fn rests(&mut self, pieces: Range<usize>, cells: Vec<usize>) -> Compiled<()> {
        for cell in cells {
            let is_here = |&p: &usize| self.side.pieces[p].cell == cell && self.is_untyped(p);
            let contexts: Vec<usize> = pieces.clone().filter(is_here).collect();
            match contexts[..] {
                [] if self.size(cell).is_some() => {}
                [] => self.ops.push(Op::Exhausted(self.side.cells[cell].register)),
                [context] => self.context(context),
                [_, second, ..] => {
                    let message = "a membrane of a head has at most one untyped context";
                    return Err(self.side.pieces[second].place.error(message));
                }
            }
        }
        Ok(())
    }

    fn context(&mut self, index: usize) {
        let piece = &self.side.pieces[index];
        let (cell, within) = (piece.cell, self.side.cells[piece.cell].register);
        let is_closed = matches!(piece.kind, Kind::Untyped(context) if context.bundle.is_none());
        let mut links = Vec::new();
        for end in piece.ends.clone() {
            let found_before = match end {
                End::Piece(other, port) => self.entrances.get(&other).map(|all| all[port as usize]),
                End::Free(_) => None,
            };
            links.push(match (self.near(end), found_before) {
                (Some(near), _) => near,
                (None, Some(Near::Outer(link))) => Near::Inner(link),
                (None, _) => {
                    let to = self.side.fresh();
                    self.ops.push(Op::Leaving { to, within });
                    if let End::Free(name) = end {
                        self.add_free(name, Near::Inner(to), cell);
                    }
                    Near::Outer(to)
                }
            });
        }
        self.entrances.insert(index, links.clone());
        if is_closed || !links.is_empty() {
            self.ops.push(Op::Context {
                within,
                links,
                is_closed,
            });
        }
    }

    /// `head` is the number of the head's own pieces.
    pub fn negation(&mut self, negation: &'r Negation, head: usize) -> Compiled<()> {
        let outer_ops = std::mem::take(&mut self.ops);
        let outer_values = self.values.clone();
        let outer_free = self.free.len();
        let head_links = std::mem::take(&mut self.side.links);
        let (first_cell, mut tops) = (self.side.cells.len(), Vec::new());
        for (context, pattern) in negation {
            let is_meant = |kind| matches!(kind, Kind::Untyped(own) if own.name == context.name);
            let Some(piece) = self.side.pieces[..head].iter().find(|p| is_meant(p.kind)) else {
                return Err(context.place.error("the head has no such untyped context"));
            };
            tops.push(piece.cell);
            self.side.add(pattern, piece.cell, &self.types.typed)?;
        }
        let pieces = head..self.side.pieces.len();
        let cells = first_cell..self.side.cells.len();
        // A link that the head gives to the context leads to the same atom here.
        for index in pieces.clone() {
            for (port, end) in (0..).zip(self.side.pieces[index].ends.clone()) {
                if let End::Free(name) = end
                    && let Some(&(piece, own, _)) = head_links.get(name)
                    && let Some(Near::Atom(register, at)) = self
                        .near(End::Piece(piece, own))
                        .or_else(|| self.near(*self.side.pieces[piece].ends.get(own as usize)?))
                    && self.is_single(index)
                {
                    let here = self.side.pieces[index].register;
                    if self.bound.contains(&here) {
                        self.ops.push(Op::Linked((register, at), (here, port)));
                    } else if self.follow((register, at), index, port).is_some() {
                        self.spread(index);
                    }
                }
            }
        }
        self.structure(pieces.clone(), cells.clone())?;
        self.grounds(pieces.clone())?;
        self.rests(pieces, cells.chain(tops).collect())?;
        let plan = std::mem::replace(&mut self.ops, outer_ops);
        self.ops.push(Op::Not(plan));
        self.values = outer_values;
        self.side.links = head_links;
        self.free.truncate(outer_free);
        self.side.pieces.truncate(head);
        self.side.cells.truncate(first_cell);
        self.entrances.retain(|&piece, _| piece < head);
        Ok(())
    }
}
