//! Guards: which values are unary, and each test as soon as its operands are known.

use super::Compiled;
use super::plan::Planner;
use super::shapes::{self, Shape};
use crate::arithmetic::{Function, Relation};
use crate::rule::{Op, Operand, Register};
use crate::symbols::Functor;
use foldhash::{HashMap, HashSet};
use scoopc_ir::graph::{Atom, Item, Rule, walk};

/// The typed names of a rule.
pub struct Types<'r> {
    pub typed: HashSet<&'r str>,
    /// The others are ground.
    pub unary: HashSet<&'r str>,
    /// The guard's defined types by their names, each with its number and its arity.
    shapes: HashMap<&'r str, (usize, usize)>,
}

fn names(atom: &Atom) -> impl Iterator<Item = &str> {
    atom.links.iter().map(String::as_str)
}

/// A constant may have the name of a type, but its link is made up.
fn shape_test(shapes: &HashMap<&str, (usize, usize)>, atom: &Atom) -> Option<(usize, usize)> {
    let is_test = matches!(&atom.links[..], [only] if !only.starts_with('~'));
    shapes.get(atom.symbol()).copied().filter(|_| is_test)
}

impl<'r> Types<'r> {
    pub fn of(rule: &'r Rule, defined: &[Shape]) -> Types<'r> {
        let shape = |name| shapes::find(defined, name).map(|it| (name, (it, defined[it].arity)));
        let shapes: HashMap<_, _> = rule
            .guard
            .iter()
            .map(Atom::symbol)
            .filter_map(shape)
            .collect();
        let mut typed: HashSet<&str> = rule.guard.iter().flat_map(names).collect();
        let (mut in_head, mut contexts) = (HashSet::default(), HashMap::<&str, u32>::default());
        walk(&rule.head, &mut |item| match item {
            Item::Atom(atom) => in_head.extend(names(atom)),
            Item::Context(context) => {
                in_head.extend(
                    context
                        .links
                        .iter()
                        .chain([&context.name])
                        .map(String::as_str),
                );
                *contexts.entry(&context.name).or_default() += 1;
            }
            _ => {}
        });
        let computed: HashSet<&str> = typed.difference(&in_head).copied().collect();
        let mut unary = computed.clone();
        // A context that the head repeats stands for equal atoms, if the guard says no more.
        let repeated = contexts.iter().filter(|&(_, count)| *count > 1);
        unary.extend(
            repeated
                .map(|(name, _)| *name)
                .filter(|name| typed.insert(name)),
        );
        let mut known = usize::MAX;
        while known != unary.len() {
            known = unary.len();
            for atom in &rule.guard {
                let demands_unary = match atom.symbol() {
                    "ground" | "uniq" => false,
                    _ if shape_test(&shapes, atom).is_some() => false,
                    "=" => names(atom).any(|name| unary.contains(name)),
                    "\\=" => names(atom).any(|name| computed.contains(name)),
                    _ => true,
                };
                unary.extend(names(atom).filter(|_| demands_unary));
            }
        }
        Types {
            typed,
            unary,
            shapes,
        }
    }
}

impl<'r> Planner<'r, '_> {
    /// Gives a name its value, or tests that it has it.
    pub fn bind(&mut self, name: &'r str, value: Operand) {
        if let Some(&known) = self.values.get(name) {
            let operands = [known, value];
            self.ops.push(Op::Equal { operands, is: true });
        } else {
            self.values.insert(name, value);
        }
    }

    /// Plans the tests that can be made by now.
    pub fn test_what_is_known(&mut self) {
        let mut waiting = std::mem::take(&mut self.guard);
        loop {
            let before = waiting.len();
            waiting.retain(|atom| self.test(atom).is_none());
            if waiting.len() == before {
                break self.guard = waiting;
            }
        }
    }

    fn unary(&self, name: &str) -> Option<Register> {
        match self.values.get(name)? {
            Operand::Unary(register) => Some(*register),
            Operand::Ground(_) => None,
        }
    }

    fn test(&mut self, atom: &'r Atom) -> Option<()> {
        let (name, links) = (atom.symbol(), &atom.links[..]);
        let value = |name: &String| self.values.get(name.as_str()).copied();
        let op = match (name, links) {
            ("new" | "uniq", _) => return None,
            (_, [a]) if let Some((shape, arity)) = shape_test(&self.types.shapes, atom) => {
                let Operand::Ground(term) = value(a)? else {
                    return None;
                };
                let piece = self.side.pieces.iter().find(|it| it.register == term)?;
                (piece.ends.len() == arity).then_some(Op::HasShape(term, shape))?
            }
            ("unary" | "ground", [a]) => return value(a).map(drop),
            ("int", [a]) => Op::HasType(self.unary(a)?, Functor::INT),
            ("float", [a]) => Op::HasType(self.unary(a)?, Functor::FLOAT),
            ("string", [a]) => Op::HasType(self.unary(a)?, Functor::TEXT),
            ("hlink", [a]) => Op::HasType(self.unary(a)?, Functor::HYPERLINK),
            ("=", [a, b]) => {
                let (name, known) = value(b).map(|b| (a, b)).or(value(a).map(|a| (b, a)))?;
                let may_alias = matches!(known, Operand::Unary(_)) || value(name).is_some();
                return may_alias.then(|| self.bind(name, known));
            }
            ("==" | "\\=" | "\\==", [a, b]) => Op::Equal {
                operands: [value(a)?, value(b)?],
                is: name == "==",
            },
            (_, [a, b]) if let Some(relation) = Relation::named(name) => {
                Op::Compare(relation, [self.unary(a)?, self.unary(b)?])
            }
            // A constant is an argument, so its link has a made-up name.
            (_, [result]) if name.is_empty() || result.starts_with('~') => {
                let (to, datum) = (self.side.fresh(), self.symbols.datum(&atom.name, 1));
                self.ops.push(Op::Constant(to, datum));
                self.bind(result, Operand::Unary(to));
                return Some(());
            }
            _ => {
                let (result, operands) = links.split_last()?;
                let function = Function::named(name, operands.len())?;
                let operands = [
                    self.unary(operands.first()?)?,
                    self.unary(operands.last()?)?,
                ];
                let to = self.side.fresh();
                self.ops.push(Op::Compute {
                    to,
                    function,
                    operands,
                });
                self.bind(result, Operand::Unary(to));
                return Some(());
            }
        };
        self.ops.push(op);
        Some(())
    }

    /// Plans `uniq`, which must come last, and gives the new hyperlinks with their attributes.
    pub fn finish_guard(&mut self, rule: i64) -> Compiled<Vec<(Register, Option<Register>)>> {
        let (mut hyperlinks, mut history) = (Vec::new(), None::<Vec<Operand>>);
        let mut made = Vec::new();
        for atom in std::mem::take(&mut self.guard) {
            let operands: Option<Vec<Operand>> =
                names(atom).map(|n| self.values.get(n).copied()).collect();
            match (atom.symbol(), &atom.links[..], operands) {
                ("uniq", _, Some(operands)) => history.get_or_insert_default().extend(operands),
                ("new", [name, attribute @ ..], None) if attribute.len() < 2 => {
                    let register = self.side.fresh();
                    hyperlinks.push((register, attribute.first().and_then(|a| self.unary(a))));
                    made.push((name.as_str(), Operand::Unary(register)));
                }
                ("new", [name], Some(_)) if let Some(old) = self.unary(name) => {
                    self.ops.push(Op::HasType(old, Functor::HYPERLINK));
                }
                ("hlink", [name], None) if made.iter().any(|&(new, _)| new == name) => {}
                (name, _, Some(_))
                    if let Some((_, arity)) = shape_test(&self.types.shapes, atom) =>
                {
                    let message =
                        format!("`{name}` needs a context with {arity} links and no other type");
                    return Err(atom.place.error(message));
                }
                (name, links, Some(_)) => {
                    let message = format!("`{name}/{}` is no guard that scoopc knows", links.len());
                    return Err(atom.place.error(message));
                }
                (_, _, None) => {
                    let message = "this guard is unknown, or nothing gives a value to its operand";
                    return Err(atom.place.error(message));
                }
            }
        }
        self.values.extend(made);
        self.ops
            .extend(history.map(|operands| Op::Uniq { rule, operands }));
        Ok(hyperlinks)
    }
}
