//! From checked code to the IR, for the whole program and on demand.
//!
//! Starting at the root, each feature is compiled once for each *shape* that needs it: a fully
//! derived type with a layout. So `Current` always has a known class. A qualified call goes
//! through a dispatch table that grows as conforming shapes are created.

mod agent;
mod attachment;
mod basic;
mod body;
mod built_in;
mod call;
mod cfg;
mod contract;
mod creation;
mod dispatch;
mod equality;
mod exception;
mod external;
mod finish;
mod node;
mod once;
mod probe;
mod reflection;
mod root;
mod routine;
mod shape;
mod string;

use crate::check::Checker;
use crate::error::{Error, Pos, Result};
use crate::model::{Class, Decl, Feature, Origin, System, Ty};
use crate::project::Root;
use crate::syntax::ast::{Body as AstBody, ClassMark};
use crate::{Options, Plan};
use dispatch::{Dispatch, MethodKey};
use foldhash::{HashMap, HashSet};
use scoopc_ir::{self as ir, CheckId, ClassId, FieldId, Proc, ProcId, Program, RoutineId};
use std::collections::VecDeque;

/// Generic derivation can multiply code without end.
const MAX_PROCEDURES: usize = 1_000_000;

/// A procedure to generate. Code that is not `checked` runs while an assertion is evaluated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job<'a> {
    Routine {
        shape: ClassId,
        feature: &'a Feature<'a>,
        checked: bool,
    },
    /// Leads from a dispatch table to a feature: fits the signatures and checks the invariant.
    Adapter(ClassId, MethodKey<'a>),
    /// Turns an object of zeroes into a created one.
    Creation {
        shape: ClassId,
        procedure: &'a Feature<'a>,
        checked: bool,
    },
    Invariant(ClassId),
    /// Makes an agent in the region of its target.
    MakeAgent(ClassId),
    /// Reads a field of an object in another region.
    Get(FieldId),
    Set(FieldId),
    /// Tests an object for the probe of this index.
    Probe(ClassId, usize),
}

/// A question about the class of an object. Its code is written last, when all shapes are known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ClassTest<'a> {
    Conforms(Ty<'a>),
    /// As `Conforms`, where the answer must be that of the real library's hierarchy.
    UsersConforms(Ty<'a>),
    IsExpanded,
}

struct Lowerer<'a> {
    checker: Checker<'a>,
    options: &'a Options,
    plan: Plan,
    /// The plan, with what the code so far has turned out to need.
    needs: Plan,
    /// The procedures that are written last, by what they do.
    late_procs: Vec<(reflection::LateProc, ProcId, Pos)>,
    /// The manifest strings of the code so far, which may name files.
    literals: Vec<&'a str>,
    program: Program,
    shapes: shape::Shapes<'a>,
    dispatch: Dispatch<'a>,
    onces: once::Onces<'a>,
    object_probes: Vec<probe::ObjectProbe<'a>>,
    procs: HashMap<Job<'a>, ProcId>,
    queue: VecDeque<(Job<'a>, ProcId)>,
    class_tests: Vec<(ClassTest<'a>, ProcId, Pos)>,
    class_test_procs: HashMap<ClassTest<'a>, ProcId>,
    routines: HashMap<&'a Decl<'a>, RoutineId>,
    clause_checks: HashMap<usize, CheckId>,
    implicit_checks: HashMap<(Pos, String), CheckId>,
    used_constants: HashSet<&'a Decl<'a>>,
    /// The classes whose entities can be attached to expanded objects.
    expanded_ancestors: HashSet<&'a Class<'a>>,
    /// Those of them where the object can change, so that an attachment must copy it.
    copied_ancestors: HashSet<&'a Class<'a>>,
}

/// Compiles the program. Hands back the system, and the plan that the program needs.
pub(crate) fn lower<'a>(
    checker: Checker<'a>,
    root: Root<'a>,
    options: &'a Options,
    plan: Plan,
) -> (System<'a>, Option<Program>, Plan) {
    let mut lowerer = Lowerer {
        checker,
        options,
        plan,
        needs: plan,
        late_procs: Vec::new(),
        literals: Vec::new(),
        program: Program::default(),
        shapes: Default::default(),
        dispatch: Default::default(),
        onces: Default::default(),
        object_probes: Vec::new(),
        procs: HashMap::default(),
        queue: VecDeque::new(),
        class_tests: Vec::new(),
        class_test_procs: HashMap::default(),
        routines: HashMap::default(),
        clause_checks: HashMap::default(),
        implicit_checks: HashMap::default(),
        used_constants: HashSet::default(),
        expanded_ancestors: HashSet::default(),
        copied_ancestors: HashSet::default(),
    };
    let outcome = lowerer.run(&root);
    let mut system = lowerer.checker.system;
    let program = system.report(outcome).map(|()| lowerer.program);
    (system, program, lowerer.needs)
}

impl<'a> Lowerer<'a> {
    fn system(&mut self) -> &mut System<'a> {
        &mut self.checker.system
    }

    fn run(&mut self, root: &Root<'a>) -> Result<()> {
        let options = self.options;
        self.declare_users_code()?;
        self.prepare_probes(&options.probes)?;
        let entry = self.program.procs.push(Proc::new(String::new()));
        // The first version finds the code; the second also makes the cells which that code needs.
        for _ in 0..2 {
            self.program.procs[entry] = self.main(root)?;
            self.drain()?;
        }
        self.program.entry = entry;
        self.answer_probes(&options.probes)?;
        self.finish()
    }

    /// Lists the user's routines and contracts, so that reports can name those never reached.
    fn declare_users_code(&mut self) -> Result<()> {
        let mut holders_of_expanded = vec![self.system().base_class("integer_32")];
        for class in self.checker.system.user_classes.clone() {
            for feature in &self.system().features(class)?.all {
                if feature.decl.class == class {
                    self.routine_id(feature.decl);
                }
            }
            if class.has_mark(ClassMark::Expanded) {
                holders_of_expanded.push(class);
            }
        }
        for decl in self.checker.inline_agents.clone() {
            self.routine_id(decl);
        }
        for clause in 0..self.checker.clauses.len() {
            self.clause_check(clause);
        }
        for class in holders_of_expanded {
            let ancestry = self.system().ancestry(class)?;
            self.expanded_ancestors.extend(ancestry.classes());
            self.copied_ancestors
                .extend(ancestry.classes().filter(|_| class.basic.is_none()));
        }
        Ok(())
    }

    fn routine_id(&mut self, decl: &'a Decl<'a>) -> Option<RoutineId> {
        if decl.class.origin == Origin::Base
            || !matches!(decl.body()?, AstBody::Do(_) | AstBody::Once(..))
        {
            return None;
        }
        let declare = || {
            self.program.routines.push(ir::Routine {
                name: decl.to_string(),
                span: decl.name.name.pos.span(),
            })
        };
        Some(*self.routines.entry(decl).or_insert_with(declare))
    }

    fn request(&mut self, job: Job<'a>) -> ProcId {
        *self.procs.entry(job).or_insert_with(|| {
            let proc = self.program.procs.push(Proc::new(String::new()));
            self.queue.push_back((job, proc));
            proc
        })
    }

    fn class_test(&mut self, test: ClassTest<'a>, pos: Pos) -> ProcId {
        *self.class_test_procs.entry(test).or_insert_with(|| {
            let proc = self.program.procs.push(Proc::new(String::new()));
            self.class_tests.push((test, proc, pos));
            proc
        })
    }

    fn drain(&mut self) -> Result<()> {
        while let Some((job, id)) = self.queue.pop_front() {
            if self.program.procs.len() > MAX_PROCEDURES {
                return Err(Error::unlocated(format!(
                    "the system's generic derivations need over {MAX_PROCEDURES} procedures"
                )));
            }
            self.program.procs[id] = match job {
                Job::Routine {
                    shape,
                    feature,
                    checked,
                } => self.routine(shape, feature, checked)?,
                Job::Adapter(shape, method) => self.adapter(shape, method)?,
                Job::Creation {
                    shape,
                    procedure,
                    checked,
                } => self.creation(shape, procedure, checked)?,
                Job::Invariant(shape) => self.invariant(shape)?,
                Job::MakeAgent(shape) => self.agent_maker(shape)?,
                Job::Get(field) => self.accessor(field, false),
                Job::Set(field) => self.accessor(field, true),
                Job::Probe(shape, index) => self.object_test(shape, index)?,
            };
        }
        Ok(())
    }
}
