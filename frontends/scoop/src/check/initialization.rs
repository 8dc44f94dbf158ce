//! In void-safe code, `Result` and the attributes of attached types must be set before their use.
//!
//! Where the rule is in doubt the code is accepted, since a void call is found at run time anyway.

use super::Checker;
use super::tree::*;
use crate::error::{Pos, Result, bail};
use crate::model::{Class, Decl, Feature, Origin, Seed, Ty};
use crate::syntax::ast::{self, Body, ClassMark, FeatureValue, NodeKind, TypeKind};

/// How deeply calls are followed from a creation procedure, and how many.
const MAX_DEPTH: usize = 8;
const MAX_CALLS: usize = 200;

#[derive(Clone, Default)]
struct State<'a> {
    /// The attributes that may still be void.
    unset: Vec<&'a Feature<'a>>,
    is_result_unset: bool,
    /// Other code may have got hold of `Current`.
    has_escaped: bool,
}

impl<'a> State<'a> {
    /// What holds where two paths meet. The default state is that of unreachable code.
    fn join(&mut self, other: State<'a>) {
        let more = Vec::from_iter(
            other
                .unset
                .into_iter()
                .filter(|it| !self.unset.contains(it)),
        );
        self.unset.extend(more);
        self.is_result_unset |= other.is_result_unset;
        self.has_escaped |= other.has_escaped;
    }

    fn set(&mut self, attribute: Seed) {
        self.unset.retain(|it| !it.seeds.contains(&attribute));
    }
}

struct Walk<'c, 'a> {
    checker: &'c mut Checker<'a>,
    /// The type of the object whose code is walked, and whether that is the one being created.
    current: (Ty<'a>, bool),
    state: State<'a>,
    callers: Vec<&'a Decl<'a>>,
    calls: usize,
}

impl<'a> Checker<'a> {
    pub(super) fn check_initialization(&mut self, class: &'a Class<'a>) -> Result<()> {
        let (table, ty) = (self.system.features(class)?, self.system.own_type(class));
        let mut unset = Vec::new();
        for &feature in &table.all {
            let decl = feature.decl;
            let is_plain = decl.body().is_none_or(|body| {
                matches!(
                    body,
                    Body::Attribute(ast::Node {
                        kind: NodeKind::Block([]),
                        ..
                    })
                )
            });
            if !self.has_attached_result(feature, ty)? {
                continue;
            } else if decl.is_attribute() && is_plain {
                unset.push(feature);
            } else if decl.class == class
                && matches!(
                    decl.body(),
                    Some(Body::Do(_) | Body::Once(..) | Body::Attribute(_))
                )
            {
                let start = State {
                    is_result_unset: true,
                    ..State::default()
                };
                if self.walk(ty, decl, start)?.is_result_unset {
                    bail!(
                        decl.name.name.pos,
                        VEVI,
                        "`{}` can end without having set `Result`",
                        feature.name
                    );
                }
            }
        }
        if class.has_mark(ClassMark::Deferred) || self.system.ancestry(class)?.missing.is_some() {
            return Ok(());
        }
        let default_create = self.system.base_feature("any", "default_create")?.seed;
        let creators: Vec<_> = match class.ast.creators {
            Some(listed) => listed
                .iter()
                .filter_map(|it| table.by_name.get(it.name.text))
                .collect(),
            None => Vec::from_iter(table.by_seed.get(&default_create)),
        };
        // A procedure of the base library may call back, as a test set's does.
        for creator in creators
            .into_iter()
            .filter(|it| it.decl.class.origin != Origin::Base || it.decl.class.is("any"))
        {
            let start = State {
                unset: unset.clone(),
                ..State::default()
            };
            if let Some(attribute) = self.walk(ty, creator.decl, start)?.unset.first() {
                let pos = if creator.decl.class == class {
                    creator.decl.name.name.pos
                } else {
                    class.ast.name.pos
                };
                bail!(
                    pos,
                    VEVI,
                    "`{}` can end without having set `{}` of {class}",
                    creator.name,
                    attribute.name
                );
            }
        }
        Ok(())
    }

    fn has_attached_result(&mut self, feature: &Feature<'a>, current: Ty<'a>) -> Result<bool> {
        let class = feature.decl.class;
        let Some(ast::Type {
            kind: TypeKind::Named { name, .. },
            detachable: false,
            ..
        }) = feature.decl.ast.result
        else {
            return Ok(false);
        };
        let ty = self.system.signature(feature, current)?.result;
        Ok(class.origin == Origin::User
            && self.system.settings(class).is_void_safe
            && class
                .ast
                .formals
                .iter()
                .all(|formal| formal.name.text != name)
            && ty.class().is_some()
            && !ty.is_expanded())
    }

    fn walk(&mut self, current: Ty<'a>, decl: &'a Decl<'a>, state: State<'a>) -> Result<State<'a>> {
        let mut walk = Walk {
            checker: self,
            current: (current, true),
            state,
            callers: Vec::new(),
            calls: 0,
        };
        walk.body(decl)?;
        Ok(walk.state)
    }
}

fn never_returns(decl: &Decl) -> bool {
    let is_false = |clause: &ast::Clause| matches!(clause.condition.kind, NodeKind::Boolean(false));
    matches!(decl.ast.value, FeatureValue::Routine(text) if text.postcondition.iter().any(is_false))
        || decl.class.is_embedded && matches!(decl.name.name.text, "raise" | "die")
}

impl<'a> Walk<'_, 'a> {
    fn body(&mut self, decl: &'a Decl<'a>) -> Result<()> {
        self.callers.push(decl);
        let code = self.checker.routine(decl)?;
        if self.state.has_escaped {
            self.all(code.precondition.iter().map(|clause| &clause.condition))?;
        }
        self.all(&code.body)?;
        self.callers.pop();
        Ok(())
    }

    /// Follows a call of a routine, on the object that is being created or on a new one.
    fn call(&mut self, decl: &'a Decl<'a>, current: (Ty<'a>, bool)) -> Result<()> {
        self.calls += 1;
        if self.state.unset.is_empty()
            || decl.class.origin == Origin::Base
            || self.callers.contains(&decl)
        {
            return Ok(());
        }
        if self.callers.len() == MAX_DEPTH || self.calls > MAX_CALLS {
            self.state.unset.clear();
            return Ok(());
        }
        let is_result_unset = std::mem::take(&mut self.state.is_result_unset);
        let outer = std::mem::replace(&mut self.current, current);
        self.body(decl)?;
        (self.current, self.state.is_result_unset) = (outer, is_result_unset);
        Ok(())
    }

    /// That of a new object, which its creation checks.
    fn invariant(&mut self, ty: Ty<'a>) -> Result<()> {
        if let Some(class) = ty.class().filter(|class| class.origin == Origin::User) {
            let code = self.checker.invariant(class);
            let outer = std::mem::replace(&mut self.current, (ty, false));
            self.all(code.postcondition.iter().map(|clause| &clause.condition))?;
            self.current = outer;
        }
        Ok(())
    }

    fn all<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node<'a>>) -> Result<()>
    where
        'a: 'n,
    {
        nodes.into_iter().try_for_each(|node| self.node(node))
    }

    /// An operand that is compared with `Void` is set on one of the paths that follow.
    fn tested(&mut self, operand: &Node<'a>) -> Result<()> {
        match operand.kind {
            Kind::Read(Variable::Result) => self.state.is_result_unset = false,
            Kind::Call(Target::Current, seed, _) if self.current.1 => self.state.set(seed),
            _ => {}
        }
        self.node(operand)
    }

    /// Other code is about to run, which could see the object before it is complete.
    fn leave(&self, pos: Pos) -> Result<()> {
        match self.state.unset.first().filter(|_| self.state.has_escaped) {
            Some(it) => bail!(
                pos,
                VEVI,
                "`Current` is in use here, before `{}` is set",
                it.name
            ),
            None => Ok(()),
        }
    }

    fn node(&mut self, node: &Node<'a>) -> Result<()> {
        let (current, is_own) = self.current;
        match &node.kind {
            Kind::Current if is_own => {
                self.state.has_escaped = true;
                // An expanded object is copied as it is.
                if current.is_expanded() {
                    self.leave(node.pos)?;
                }
            }
            Kind::Call(target, seed, args) => {
                let ty = match target {
                    Target::Current => current,
                    Target::Object(object) => self.node(object).map(|()| object.ty)?,
                    Target::Type(written) => {
                        let group = self.callers[0].class.group;
                        let system = &mut self.checker.system;
                        let class = match written.kind {
                            TypeKind::Named { name, .. } => system.find_class(name, group),
                            _ => None,
                        };
                        class.map_or(Ty::NONE, |class| system.own_type(class))
                    }
                };
                self.all(args)?;
                match (target, self.checker.system.version(ty, *seed)?) {
                    (_, Some(feature)) if never_returns(feature.decl) => {
                        self.state = State::default()
                    }
                    (Target::Current, Some(feature))
                        if is_own && self.state.unset.contains(&feature) =>
                    {
                        bail!(
                            node.pos,
                            VEVI,
                            "`{}` is used before it is set",
                            feature.name
                        )
                    }
                    (Target::Current, Some(feature)) if !feature.decl.is_attribute() => {
                        self.call(feature.decl, self.current)?
                    }
                    (Target::Type(_), Some(feature)) if self.state.has_escaped => {
                        self.call(feature.decl, (ty, false))?
                    }
                    (Target::Object(_), _) if !ty.is_expanded() => self.leave(node.pos)?,
                    _ => {}
                }
            }
            Kind::Precursor(feature, args) => {
                self.all(args)?;
                self.call(feature.decl, self.current)?;
            }
            Kind::Create(creation) => {
                self.all(&creation.args)?;
                if node.ty.separate {
                    self.leave(node.pos)?;
                } else if self.state.has_escaped
                    && let Some(procedure) =
                        self.checker.system.version(node.ty, creation.procedure)?
                {
                    self.call(procedure.decl, (node.ty, false))?;
                    self.invariant(node.ty)?;
                }
            }
            Kind::Assign(target, value) => {
                self.node(value)?;
                match *target {
                    Writable::Attribute(seed) if is_own => self.state.set(seed),
                    Writable::Variable(Variable::Result) => self.state.is_result_unset = false,
                    _ => {}
                }
            }
            Kind::Branch {
                cases,
                default,
                must_match,
            } => {
                let mut after = State::default();
                for (guard, body) in cases {
                    self.node(guard)?;
                    let otherwise = self.state.clone();
                    self.node(body)?;
                    after.join(std::mem::replace(&mut self.state, otherwise));
                }
                self.all(default.as_deref())?;
                if default.is_none() && *must_match {
                    self.state = State::default();
                }
                self.state.join(after);
            }
            Kind::Loop(parts) => {
                self.all(&parts.exits)?;
                let before = self.state.clone();
                self.all(&parts.body)?;
                self.state.join(before);
                if parts
                    .exits
                    .iter()
                    .all(|exit| matches!(exit.kind, Kind::Discrete(0)))
                {
                    self.state = State::default();
                }
            }
            Kind::Check(clauses) | Kind::Guard(clauses) => {
                let conditions = clauses.iter().map(|clause| &clause.condition);
                self.all(conditions.clone())?;
                if conditions
                    .into_iter()
                    .any(|it| matches!(it.kind, Kind::Discrete(0)))
                {
                    self.state = State::default();
                }
            }
            Kind::Same(one, other) => self.tested(one).and_then(|()| self.tested(other))?,
            Kind::ObjectTest(_, value, _) => self.tested(value)?,
            Kind::Retry | Kind::Unsupported(_) => self.state = State::default(),
            _ => self.all(node.children())?,
        }
        Ok(())
    }
}
