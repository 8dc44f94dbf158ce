//! Compiles a body into the changes that turn a match into it.

use super::Compiled;
use super::plan::Planner;
use super::side::{self, Kind, Piece, Side};
use crate::rule::{Body, End, Extent, NewAtom, Operand, Origin, Register, Transfer};
use crate::symbols::Functor;
use foldhash::{HashMap, HashSet};
use scoopc_ir::graph::Context;

struct Builder<'a, 'r, 's> {
    head: &'a mut Planner<'r, 's>,
    side: &'a Side<'r>,
    kept: &'a HashSet<Register>,
    body: Body,
    /// The transfer of each context of the head, by its name.
    transfers: HashMap<&'r str, usize>,
    /// The first socket of each use of one, by its piece.
    sockets: HashMap<usize, usize>,
}

/// All but the membranes and the hyperlinks.
pub fn build<'r>(
    head: &mut Planner<'r, '_>,
    side: &Side<'r>,
    kept: &HashSet<Register>,
) -> Compiled<Body> {
    let mut builder = Builder {
        body: Body {
            free: head.free.iter().map(|&(_, link)| link).collect(),
            partners: vec![End::Socket(0); head.free.len()],
            ..Body::default()
        },
        head,
        side,
        kept,
        transfers: HashMap::default(),
        sockets: HashMap::default(),
    };
    builder.dismantle();
    side.pieces
        .iter()
        .enumerate()
        .try_for_each(|(index, piece)| builder.piece(index, piece))?;
    builder.check_bundles()?;
    builder.wire()?;
    Ok(builder.body)
}

impl<'r> Builder<'_, 'r, '_> {
    fn dismantle(&mut self) {
        let head = &self.head.side;
        for (index, piece) in head.pieces.iter().enumerate() {
            let (name, extent) = match piece.kind {
                Kind::Untyped(context) => (
                    &*context.name,
                    Extent::Rest(head.cells[piece.cell].register),
                ),
                Kind::Typed(name) if !self.head.is_single(index) => {
                    (name, Extent::Ground(piece.register))
                }
                Kind::Joint => continue,
                Kind::Atom(_) | Kind::Typed(_) => {
                    self.body.removed.push(piece.register);
                    continue;
                }
            };
            self.transfers
                .entry(name)
                .or_insert(self.body.transfers.len());
            self.body.transfers.push(Transfer {
                extent,
                links: self.head.entrances[&index].clone(),
                uses: Vec::new(),
            });
        }
        self.body
            .removed
            .extend(head.cells.iter().rev().map(|cell| cell.register));
        self.body.removed.retain(|old| !self.kept.contains(old));
    }

    fn piece(&mut self, index: usize, piece: &Piece<'r>) -> Compiled<()> {
        let register = piece.register;
        let parent = self.side.cells[piece.cell].register;
        let origin = match piece.kind {
            Kind::Joint => return Ok(()),
            Kind::Atom(atom) => {
                let datum = self.head.symbols.datum(&atom.name, atom.links.len());
                if datum.functor == Functor::MERGE {
                    self.body.merges.push(register);
                }
                Origin::Constant(datum, atom.links.len() as u32)
            }
            Kind::Typed(name) => match self.head.values.get(name) {
                Some(&Operand::Unary(value)) if piece.ends.len() == 1 => Origin::Value(value),
                Some(Operand::Unary(_)) => {
                    return Err(piece.place.error("a unary value has exactly one link"));
                }
                _ => return self.use_context(index, name),
            },
            Kind::Untyped(context) => return self.use_context(index, &context.name),
        };
        let is_kept = self.kept.contains(&register);
        self.body.atoms.push(NewAtom {
            register,
            parent,
            origin: if is_kept { Origin::Kept } else { origin },
        });
        Ok(())
    }

    fn use_context(&mut self, index: usize, name: &str) -> Compiled<()> {
        let piece = &self.side.pieces[index];
        let Some(&transfer) = self.transfers.get(name) else {
            return Err(piece
                .place
                .error(format!("the head has no context `${name}`")));
        };
        let transfer = &mut self.body.transfers[transfer];
        let first = self.body.partners.len();
        if transfer.links.len() != piece.ends.len() {
            let (count, place) = (transfer.links.len(), piece.place);
            return Err(place.error(format!("in the head, `${name}` has {count} links")));
        }
        transfer
            .uses
            .push((self.side.cells[piece.cell].register, first));
        self.sockets.insert(index, first);
        self.body
            .partners
            .resize(first + piece.ends.len(), End::Socket(0));
        Ok(())
    }

    /// A context with links that nobody names can only be moved.
    fn check_bundles(&self) -> Compiled<()> {
        let untyped = |piece: &Piece<'r>| match piece.kind {
            Kind::Untyped(context) => Some(context),
            _ => None,
        };
        let mut bundles = HashSet::default();
        for old in self.head.side.pieces.iter().filter_map(untyped) {
            let all = self.side.pieces.iter().filter_map(untyped);
            let uses: Vec<&Context> = all.filter(|new| new.name == old.name).collect();
            // `$p` alone in a body stands for whatever the head has.
            let fits =
                |new: &&Context| new.bundle == old.bundle || new.bundle.as_ref() == Some(&new.name);
            let message = match &old.bundle {
                Some(bundle) if !bundles.insert(bundle) => "a bundle belongs to one context",
                Some(_) if uses.len() != 1 => {
                    "a context that may have free links must occur once in the body; with `[]` it has none"
                }
                _ if !uses.iter().all(fits) => "the body gives this context another bundle",
                _ => continue,
            };
            return Err(old.place.error(message));
        }
        Ok(())
    }

    fn end(&self, piece: usize, port: u32) -> End {
        match self.sockets.get(&piece) {
            Some(first) => End::Socket(first + port as usize),
            None => End::Atom(self.side.pieces[piece].register, port),
        }
    }

    fn wire(&mut self) -> Compiled<()> {
        let names = self.head.free.iter().map(|&(name, _)| name);
        let mut unused: HashMap<&str, End> = names.zip((0..).map(End::Socket)).collect();
        let mut free = |name: &str, place: scoopc_ir::graph::Place| {
            let lonely = || place.error(format!("the link `{name}` has only one end"));
            unused.remove(name).ok_or_else(lonely)
        };
        let mut wires = Vec::new();
        for (index, piece) in self.side.pieces.iter().enumerate() {
            for (port, &end) in (0..).zip(&piece.ends) {
                let far = match end {
                    side::End::Free(name) => free(name, piece.place)?,
                    side::End::Piece(other, at) if (index, port) < (other, at) => {
                        self.end(other, at)
                    }
                    side::End::Piece(..) => continue,
                };
                wires.push([self.end(index, port), far]);
            }
        }
        for &([a, b], place) in &self.side.wires {
            wires.push([free(a, place)?, free(b, place)?]);
        }
        for piece in &self.head.side.pieces {
            for end in &piece.ends {
                if let side::End::Free(name) = end
                    && unused.contains_key(name)
                {
                    let message =
                        format!("the link `{name}` is neither typed nor used in the body");
                    return Err(piece.place.error(message));
                }
            }
        }
        for (end, other) in wires.iter().flat_map(|&[a, b]| [(a, b), (b, a)]) {
            if let End::Socket(socket) = end {
                self.body.partners[socket] = other;
            }
        }
        self.body.wires = wires;
        Ok(())
    }
}
