//! The counts that temporal formulas observe.

use super::{Job, Lowerer, body::Body, cfg::*};
use crate::check::tree;
use crate::error::{Error, Result};
use crate::model::{Class, Origin, Scope, USERS};
use crate::syntax::{self, ast};
use scoopc_ir::{ClassId, Expr, Place, Probe, ProbeRequest, Proc, ProcId, Type};
use std::rc::Rc;

pub struct ObjectProbe<'a> {
    pub class: &'a Class<'a>,
    condition: Rc<tree::Routine<'a>>,
    holds: bool,
    tests: Vec<(ClassId, ProcId)>,
}

impl<'a> Lowerer<'a> {
    fn named_class(&mut self, name: &str) -> Result<&'a Class<'a>> {
        let system = self.system();
        let lower_case = system.arena.alloc_str(&name.trim().to_lowercase());
        let class = system
            .find_class(lower_case, USERS)
            .filter(|class| class.origin != Origin::Base);
        class.ok_or_else(|| Error::unlocated(format!("the system has no class {name}")))
    }

    /// Checks the conditions on objects, before any shape is laid out.
    pub fn prepare_probes(&mut self, requests: &[ProbeRequest]) -> Result<()> {
        for request in requests {
            if let ProbeRequest::Objects {
                class,
                condition,
                holds,
            } = request
            {
                let class = self.named_class(class)?;
                let system = self.system();
                let (text, file) =
                    system.add_file("<formula>".into(), condition.clone().into(), Origin::User);
                let condition = syntax::parse_expression(system.arena, text, file)?;
                let clause = ast::Clause {
                    tag: None,
                    condition,
                    pos: condition.pos,
                };
                let condition = Rc::new(self.checker.conditions(class, &[clause]));
                self.object_probes.push(ObjectProbe {
                    class,
                    condition,
                    holds: *holds,
                    tests: Vec::new(),
                });
            }
        }
        Ok(())
    }

    /// Adds a shape that has just become live to the probes of its ancestors.
    pub fn watch(&mut self, shape: ClassId) -> Result<()> {
        let ancestry = self.checker.system.ancestry(self.shapes[shape].class)?;
        for index in 0..self.object_probes.len() {
            if ancestry
                .classes()
                .any(|class| class == self.object_probes[index].class)
            {
                let proc = self.request(Job::Probe(shape, index));
                self.object_probes[index].tests.push((shape, proc));
            }
        }
        Ok(())
    }

    pub(super) fn object_test(&mut self, shape: ClassId, index: usize) -> Result<Proc> {
        let ObjectProbe { class, holds, .. } = self.object_probes[index];
        let code = self.object_probes[index].condition.clone();
        let flag = self.shapes[shape].created_flag;
        let mut body = Body::new(
            self,
            format!("{class}.probe"),
            shape,
            false,
            class.ast.name.pos,
        );
        body.take_current();
        body.frame = body.new_frame(
            Scope {
                class,
                current: body.current.ty,
                args: &[],
            },
            code.clone(),
            &[],
        );
        let outcome = body.cfg.variable(None, Type::Bool);
        let done = body.cfg.location();
        body.cfg.proc.result = Some(outcome);
        let created = flag.map_or(Expr::bool(true), |flag| {
            body.cfg
                .load(Place::Field(body.current.expr.clone(), flag), Type::Bool)
        });
        body.cfg.proceed_if(created, done);
        for clause in &code.postcondition {
            let condition = body.condition(&clause.condition)?;
            body.cfg
                .assign(outcome, if holds { condition } else { not(condition) });
        }
        body.cfg.join(done);
        Ok(body.finish())
    }

    pub fn answer_probes(&mut self, requests: &[ProbeRequest]) -> Result<()> {
        let mut object_probes = std::mem::take(&mut self.object_probes).into_iter();
        for request in requests {
            let probe = match request {
                ProbeRequest::Inside(name) => self.inside(name)?,
                ProbeRequest::At(label) => self.at(label)?,
                ProbeRequest::Objects { .. } => {
                    let mut tests = object_probes.next().map_or(Vec::new(), |probe| probe.tests);
                    tests.sort_unstable();
                    Probe::Objects(tests)
                }
            };
            self.program.probes.push(probe);
        }
        Ok(())
    }

    /// `CLASS.routine` covers the versions of the routine in the class's descendants.
    fn inside(&mut self, name: &str) -> Result<Probe> {
        let (classes, routine) = match name.split_once('.') {
            Some((class, routine)) => (vec![self.named_class(class)?], routine),
            None => (self.checker.system.user_classes.clone(), name),
        };
        let mut wanted = Vec::new();
        for class in classes {
            let feature = self
                .system()
                .features(class)?
                .by_name
                .get(routine.to_lowercase().as_str())
                .copied();
            let routine = feature.filter(|feature| {
                feature.decl.body().is_some()
                    && !feature.decl.is_attribute()
                    && !feature.decl.is_built_in()
            });
            wanted.extend(routine.map(|routine| (class, routine.seed)));
        }
        if wanted.is_empty() {
            return Err(Error::unlocated(format!(
                "the system has no routine `{name}`"
            )));
        }
        let mut procs = Vec::new();
        for (job, &proc) in &self.procs {
            if let Job::Routine { shape, feature, .. } = *job {
                let ancestry = self.checker.system.ancestry(self.shapes[shape].class)?;
                if wanted.iter().any(|(class, seed)| {
                    feature.seeds.contains(seed)
                        && ancestry.classes().any(|ancestor| ancestor == *class)
                }) {
                    procs.push(proc);
                }
            }
        }
        procs.sort_unstable();
        Ok(Probe::Inside(procs))
    }

    fn at(&mut self, label: &str) -> Result<Probe> {
        let lower_case = label.to_lowercase();
        let parts: Vec<&str> = lower_case.split('.').collect();
        let matches = |clause: &tree::ClauseSource| match (&parts[..], clause.class.ast.name.text) {
            _ if clause.class.origin == Origin::Base || clause.tag != parts.last().copied() => {
                false
            }
            ([_], _) => true,
            (&[owner, _], class) => owner == class || Some(owner) == clause.routine,
            (&[owner, routine, _], class) => owner == class && Some(routine) == clause.routine,
            _ => false,
        };
        let clauses = &self.checker.clauses;
        let found: Vec<usize> = (0..clauses.len())
            .filter(|&index| matches(&clauses[index]))
            .collect();
        if found.is_empty() {
            return Err(Error::unlocated(format!(
                "no assertion has the tag `{label}`"
            )));
        }
        Ok(Probe::At(
            found
                .into_iter()
                .map(|index| self.clause_check(index))
                .collect(),
        ))
    }
}
