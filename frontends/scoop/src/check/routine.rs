//! Checking one feature: its entities, contracts and body.

use super::{Checker, tree::*};
use crate::error::{Error, Pos, Result, bail};
use crate::model::{Base, Class, Decl, Origin, Scope, Ty};
use crate::syntax::ast::{self, Body, FeatureValue, Name};

/// Later stages recurse as deeply as the checker does.
const MAX_DEPTH: u32 = 256;

/// A name for an argument or a local.
#[derive(Clone, Copy)]
pub struct Entity<'a> {
    pub name: &'a str,
    pub number: usize,
    pub ty: Ty<'a>,
    pub controlled: bool,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    ReadOnly,
    Writable,
    /// It holds a cursor, and its name stands for the cursor's item.
    Iteration {
        may_name_cursor: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Precondition,
    Body,
    Postcondition,
    Rescue,
}

pub struct Context<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    pub scope: Scope<'a>,
    pub decl: Option<&'a Decl<'a>>,
    pub result: Ty<'a>,
    pub part: Part,
    /// Those in scope, innermost last.
    pub entities: Vec<Entity<'a>>,
    /// The arguments that were targets of calls since the current clause began.
    pub called_args: Vec<usize>,
    /// The argument that the value of an object-test local was reached from.
    pub local_origins: Vec<(usize, usize)>,
    pub routine: Routine<'a>,
}

impl<'c, 'a> Context<'c, 'a> {
    pub fn new(
        checker: &'c mut Checker<'a>,
        class: &'a Class<'a>,
        decl: Option<&'a Decl<'a>>,
    ) -> Self {
        let own = checker.system.own_scope(class);
        Context {
            checker,
            scope: decl.map_or(own, |decl| decl.scope(own.current)),
            decl,
            result: Ty::NOTHING,
            part: Part::Precondition,
            entities: Vec::new(),
            called_args: Vec::new(),
            local_origins: Vec::new(),
            routine: Routine::default(),
        }
    }

    pub fn feature(mut self, decl: &'a Decl<'a>) -> Result<Routine<'a>> {
        for (number, arg) in decl.ast.args.iter().enumerate() {
            let ty = self.resolve(&arg.ty)?;
            self.refuse_feature_name(arg.name, "VRFA")?;
            self.introduce(arg.name, number, ty, true, Role::ReadOnly)?;
        }
        if let Some(result) = &decl.ast.result {
            self.result = self.resolve(result)?;
        }
        match decl.ast.value {
            FeatureValue::Routine(routine) => self.routine_text(routine)?,
            _ if !decl.ast.args.is_empty() => {
                bail!(decl.name.name.pos, VFFD, "an attribute takes no arguments")
            }
            FeatureValue::Attribute => {}
            FeatureValue::Constant(value) => {
                let value = self.checker.overrides.get(decl).copied().unwrap_or(value);
                self.routine.body = Some(self.expression_of(value, self.result)?);
            }
            FeatureValue::Unique => {
                let value = Node::new(
                    Kind::Discrete(decl.id.into()),
                    self.checker.system.integer(),
                    decl.name.name.pos,
                );
                self.routine.body = Some(self.fit(value, self.result)?);
            }
        }
        Ok(self.routine)
    }

    fn routine_text(&mut self, text: &'a ast::Routine<'a>) -> Result<()> {
        let arity = self.entities.len();
        let outer = self.checker.precondition_of;
        self.checker.precondition_of =
            outer.or(self.decl.filter(|it| it.name.name.text != "agent"));
        self.routine.precondition = self.assertion("precondition", text.precondition);
        self.checker.precondition_of = outer;
        self.entities.truncate(arity);
        self.part = Part::Postcondition;
        self.routine.postcondition = self.assertion("postcondition", text.postcondition);
        self.entities.truncate(arity);

        for local in text.locals {
            let ty = self.resolve(&local.ty)?;
            self.refuse_feature_name(local.name, "VRLE")?;
            let number = self.new_local(Some(local.name.text), Some(&local.ty));
            self.introduce(local.name, number, ty, false, Role::Writable)?;
        }
        self.part = Part::Body;
        if let Body::Do(body) | Body::Once(_, body) | Body::Attribute(body) = text.body {
            self.routine.body = Some(self.instruction(body)?);
        }
        self.part = Part::Rescue;
        self.routine.rescue = text
            .rescue
            .map(|rescue| self.instruction(rescue))
            .transpose()?;
        match (text.body, self.decl) {
            (Body::Once(keys, _), Some(decl)) => {
                self.check_once(keys, decl.name.name.pos)?;
                self.check_shared_result(keys, decl.name.name.pos)
            }
            (Body::Deferred | Body::External(_), Some(decl))
                if text.rescue.is_some() || !text.locals.is_empty() =>
            {
                bail!(
                    decl.name.name.pos,
                    VRRR,
                    "a deferred or external routine has no locals and no rescue clause"
                )
            }
            (Body::Attribute(_), Some(decl)) if arity > 0 || self.result == Ty::NOTHING => {
                bail!(
                    decl.name.name.pos,
                    VFFD,
                    "an attribute has a type and no arguments"
                )
            }
            _ => Ok(()),
        }
    }

    fn check_once(&self, keys: &[&str], pos: Pos) -> Result<()> {
        let is = |key: &str, known: &str| key.eq_ignore_ascii_case(known);
        if let Some(key) = keys.iter().find(|key| {
            !["process", "thread", "object"]
                .iter()
                .any(|known| is(key, known))
        }) {
            bail!(pos, VVOK, "unknown once key \"{key}\"");
        }
        Ok(())
    }

    pub fn resolve(&mut self, written: &ast::Type<'a>) -> Result<Ty<'a>> {
        let ty = self.checker.system.resolve(written, self.scope)?;
        if !self.is_library() {
            self.checker
                .check_constraints(ty, written, self.scope.class)?;
        }
        Ok(ty)
    }

    /// The base library may use the secrets of its classes, and reserves objects as it calls them.
    pub fn is_library(&self) -> bool {
        self.scope.class.origin == Origin::Base
    }

    /// Rules that only keep a text tidy are not applied to libraries, which compile as they are.
    pub fn is_users(&self) -> bool {
        self.scope.class.origin == Origin::User
    }

    /// An entity must not hide a feature. The embedded library has some that the real one lacks.
    pub fn refuse_feature_name(&mut self, name: Name<'a>, rule: &'static str) -> Result<()> {
        if self.is_users()
            && let Some(feature) = self
                .checker
                .system
                .feature_named(self.scope.current, name.text)?
            && !feature.decl.class.is_embedded
        {
            let message = format!(
                "`{}` is the name of a feature of {}",
                name.text, self.scope.class
            );
            return Err(Error::at(name.pos, message).breaking(rule));
        }
        Ok(())
    }

    /// Records an error. In a library on the disk it most likely stems from the embedded one, so
    /// there it stops just the runs that reach it.
    pub fn recover(&mut self, error: Error, pos: Pos) -> Option<Node<'a>> {
        let class = self.scope.class;
        if self.is_users() || class.is_embedded {
            self.checker.system.errors.push(error);
            return None;
        }
        let reason = format!(
            "code of {class} that scoopc cannot compile ({})",
            error.message
        );
        let stand_in = unsupported(self.checker.system.gap(reason), pos);
        Some(Node {
            ty: Ty::NOTHING,
            ..stand_in
        })
    }

    pub fn new_local(
        &mut self,
        name: Option<&'a str>,
        declared: Option<&'a ast::Type<'a>>,
    ) -> usize {
        self.routine.locals.push(Local { name, declared });
        self.scope.args.len() + self.routine.locals.len() - 1
    }

    pub fn introduce(
        &mut self,
        name: Name<'a>,
        number: usize,
        ty: Ty<'a>,
        controlled: bool,
        role: Role,
    ) -> Result<()> {
        let is_declared = |entity: &Entity| {
            entity.role == Role::Writable || entity.number < self.scope.args.len()
        };
        if self.entity(name.text).as_ref().is_some_and(is_declared) {
            bail!(name.pos, VREG, "`{}` is declared twice", name.text);
        }
        self.entities.push(Entity {
            name: name.text,
            number,
            ty,
            controlled,
            role,
        });
        Ok(())
    }

    pub fn entity(&self, name: &str) -> Option<Entity<'a>> {
        self.entities
            .iter()
            .rfind(|entity| entity.name == name)
            .copied()
    }

    /// Binds a value to a new nameless local. Returns the binding and the local.
    pub fn bind(&mut self, value: Node<'a>) -> (Node<'a>, Entity<'a>) {
        let entity = Entity {
            name: "",
            number: self.new_local(None, None),
            ty: value.ty,
            controlled: value.controlled,
            role: Role::ReadOnly,
        };
        let pos = value.pos;
        (
            Node::instruction(Kind::Bind(entity.number, Box::new(value)), pos),
            entity,
        )
    }

    pub fn assertion(
        &mut self,
        role: &'static str,
        clauses: &[ast::Clause<'a>],
    ) -> Vec<Clause<'a>> {
        let boolean = self.checker.system.boolean();
        let checked = clauses.iter().filter_map(|clause| {
            let checked = self.clause(role, clause, Some(boolean));
            checked.map(Some).unwrap_or_else(|error| {
                let condition = self.recover(error, clause.pos)?;
                Some(self.register(role, clause, condition, Vec::new()))
            })
        });
        checked.collect()
    }

    pub fn clause(
        &mut self,
        role: &'static str,
        clause: &ast::Clause<'a>,
        ty: Option<Ty<'a>>,
    ) -> Result<Clause<'a>> {
        let start = self.called_args.len();
        let condition = match ty {
            Some(ty) => self.expression_of(clause.condition, ty)?,
            None => self.expression(clause.condition)?,
        };
        let mut called_args = self.called_args[start..].to_vec();
        called_args.sort_unstable();
        called_args.dedup();
        Ok(self.register(role, clause, condition, called_args))
    }

    fn register(
        &mut self,
        role: &'static str,
        clause: &ast::Clause<'a>,
        condition: Node<'a>,
        called_args: Vec<usize>,
    ) -> Clause<'a> {
        self.checker.clauses.push(ClauseSource {
            role,
            tag: clause.tag.map(|tag| tag.text),
            class: self.scope.class,
            routine: self.decl.map(|decl| decl.name.name.text),
            pos: clause.pos,
        });
        Clause {
            source: self.checker.clauses.len() - 1,
            condition,
            called_args,
            pos: clause.pos,
        }
    }

    pub fn nested<T>(&mut self, pos: Pos, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.checker.depth == MAX_DEPTH {
            bail!(
                pos,
                "instructions and operators nest over {MAX_DEPTH} deep here"
            );
        }
        self.checker.depth += 1;
        let result = step(self);
        self.checker.depth -= 1;
        result
    }
}

impl<'a> Entity<'a> {
    pub fn read(self, pos: Pos) -> Node<'a> {
        Node {
            controlled: self.controlled,
            ..Node::new(Kind::Read(Variable::Numbered(self.number)), self.ty, pos)
        }
    }
}

/// The stand-in for a use of something whose type is missing.
pub fn unsupported(missing: Ty<'_>, pos: Pos) -> Node<'_> {
    let reason = match missing.base {
        Base::Missing(reason) => reason,
        _ => "a value of an unknown type",
    };
    Node::new(Kind::Unsupported(reason), missing, pos)
}
