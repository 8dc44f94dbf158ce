//! The objects, regions and variables of the model.
//!
//! Each site that makes objects is first assumed to be of the most precise kind. When that proves
//! wrong the model is built again.

use super::Builder;
use crate::Owner;
use indexmap::IndexSet;
use scoopc_ir::{ClassId, FieldId, GlobalId, Loc, ProcId, Type, Var};
use scoopc_smt::{Bounds, Map, Set, Signed, Sort, Symbol};
use std::collections::BTreeSet;

pub type Site = (ProcId, Loc);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(usize);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegionId(pub usize);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct JobId(usize);

impl ObjectId {
    /// What a field that refers to it holds. Null is 0.
    pub fn number(object: Option<ObjectId>) -> i128 {
        object.map_or(0, |object| object.0 as i128 + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    /// A region that only its maker sends requests to, without waiting for any. Once the maker
    /// has forgotten it, it becomes a thread with its fields as local variables. So any number
    /// of them can be counted.
    Private(JobId, u32),
    /// The one that its site made at this count. Its fields are variables.
    Single(u32),
    /// Any of those that its site makes. Its fields may hold anything.
    Summary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// None for the first region.
    pub site: Option<(Site, ClassId)>,
    pub identity: Identity,
    pub is_passive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub site: Site,
    pub class: ClassId,
    pub region: RegionId,
    /// None for a summary.
    pub count: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub proc: ProcId,
    /// For each parameter. The values of those that are no references are in variables.
    pub objects: Vec<Option<ObjectId>>,
    /// Its client has reserved the region again since. Only a model that keeps deadlocks notes that.
    pub is_awaited: bool,
}

/// How a thread comes by its region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Start {
    AtOnce,
    WhenFree,
}

/// What the threads of a template do: serve requests in a region.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Job {
    pub region: RegionId,
    pub requests: Vec<Request>,
    pub start: Start,
    /// It is asked for by the first processor, whose requests keep their order.
    pub is_numbered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Field(ObjectId, FieldId),
    Elements(ObjectId),
    Length(ObjectId),
    Global(RegionId, GlobalId),
}

/// What a variable of the model stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Var(JobId, ProcId, u8, Var),
    /// With the job that it is local to, in a private region.
    Part(Part, Option<JobId>),
    /// A parameter of a request: in the thread that serves it, or in the maker of a private region.
    Argument(JobId, RegionId, usize, ProcId, Var),
    /// The region is at work for some client.
    Busy(RegionId),
    /// How many clients and requests wait for that to end.
    Waiting(RegionId),
    /// Under `bag`: a client holds its lock.
    Locked(RegionId),
    /// How many numbered requests it has got, and how many it has served.
    Issued(RegionId),
    Served(RegionId),
    Number(JobId),
}

/// Why a model must be built again.
pub enum Restart {
    NotPrivate(Site),
    NotSingle(Site),
    TooLarge,
}

#[derive(Default)]
pub struct Heap {
    pub shared_sites: Set<Site>,
    pub summary_sites: Set<Site>,
    /// All objects but the first of each region are summaries.
    pub is_coarse: bool,
    /// The regions that this round has made, and those made before a change of an inherited global.
    pub made_regions: Set<RegionId>,
    old_regions: Set<RegionId>,
    regions: IndexSet<Region>,
    objects: IndexSet<Object>,
    jobs: IndexSet<Job>,
    /// The objects that each cell may refer to, and whether that has been asked in this round.
    contents: Map<Cell, (BTreeSet<ObjectId>, bool)>,
    has_stale_answers: bool,
}

impl Heap {
    pub const ROOT: RegionId = RegionId(0);
    pub const ROOT_JOB: JobId = JobId(0);

    pub fn start_round(&mut self) {
        self.has_stale_answers = false;
        self.made_regions.clear();
        for cell in self.contents.values_mut() {
            cell.1 = false;
        }
    }

    pub fn is_stable(&self) -> bool {
        !self.has_stale_answers
    }

    pub fn reconsider(&mut self, restart: Restart) {
        match restart {
            Restart::NotPrivate(site) => self.shared_sites.insert(site),
            Restart::NotSingle(site) => self.summary_sites.insert(site),
            Restart::TooLarge => std::mem::replace(&mut self.is_coarse, true),
        };
        *self = Heap {
            shared_sites: std::mem::take(&mut self.shared_sites),
            summary_sites: std::mem::take(&mut self.summary_sites),
            is_coarse: self.is_coarse,
            ..Heap::default()
        };
    }

    pub fn root_job(&mut self) -> JobId {
        let region = self.add_region(Region {
            site: None,
            identity: Identity::Single(0),
            is_passive: false,
        });
        self.add_job(Job {
            region,
            requests: Vec::new(),
            start: Start::AtOnce,
            is_numbered: false,
        })
    }

    pub fn add_region(&mut self, region: Region) -> RegionId {
        RegionId(self.regions.insert_full(region).0)
    }

    pub fn add_object(&mut self, object: Object) -> ObjectId {
        ObjectId(self.objects.insert_full(object).0)
    }

    pub fn add_job(&mut self, job: Job) -> JobId {
        JobId(self.jobs.insert_full(job).0)
    }

    pub fn region(&self, id: RegionId) -> Region {
        self.regions[id.0]
    }

    pub fn object(&self, id: ObjectId) -> Object {
        self.objects[id.0]
    }

    pub fn job(&self, id: JobId) -> &Job {
        &self.jobs[id.0]
    }

    pub fn is_private(&self, id: RegionId) -> bool {
        matches!(self.region(id).identity, Identity::Private(..))
    }

    /// Whether two regions are the same, or none if that is not known.
    pub fn are_same(&self, a: RegionId, b: RegionId) -> Option<bool> {
        (a != b || self.region(a).identity != Identity::Summary).then_some(a == b)
    }

    /// Fails if the region is private.
    pub fn require_shared(&self, id: RegionId) -> Result<(), Restart> {
        match self.region(id).site {
            Some((site, _)) if self.is_private(id) => Err(Restart::NotPrivate(site)),
            _ => Ok(()),
        }
    }

    pub fn region_of(&self, part: Part) -> RegionId {
        match part {
            Part::Field(id, _) | Part::Elements(id) | Part::Length(id) => self.object(id).region,
            Part::Global(region, _) => region,
        }
    }

    pub fn is_summary(&self, part: Part) -> bool {
        match part {
            Part::Field(id, _) | Part::Elements(id) | Part::Length(id) => {
                self.object(id).count.is_none()
            }
            Part::Global(region, _) => self.region(region).identity == Identity::Summary,
        }
    }

    pub fn age_regions(&mut self) {
        self.has_stale_answers |= !self.made_regions.is_subset(&self.old_regions);
        self.old_regions.extend(&self.made_regions);
    }

    pub fn is_too_old(&self, region: RegionId) -> bool {
        self.old_regions.contains(&region)
    }

    pub fn contents(&mut self, cell: Cell) -> Vec<ObjectId> {
        let (objects, is_asked) = self.contents.entry(cell).or_default();
        *is_asked = true;
        objects.iter().copied().collect()
    }

    pub fn add_content(&mut self, cell: Cell, object: ObjectId) {
        let (objects, is_asked) = self.contents.entry(cell).or_default();
        self.has_stale_answers |= objects.insert(object) && *is_asked;
    }
}

impl Builder<'_> {
    pub(super) fn type_of(&self, part: Part) -> Type {
        match part {
            Part::Field(_, field) => self.program.fields[field].ty,
            Part::Elements(id) => self.program.classes[self.heap.object(id).class]
                .element
                .unwrap_or(Type::I32),
            Part::Length(_) => Type::I32,
            Part::Global(_, global) => self.program.globals[global].ty,
        }
    }

    pub(super) fn symbol(&mut self, cell: Cell) -> Symbol {
        if let Some(&known) = self.symbols.get(&cell) {
            return known;
        }
        let (program, heap) = (self.program, &*self.heap);
        let numbered = |class: ClassId, count: u32| match count {
            0 => program.classes[class].name.clone(),
            _ => format!("{}#{}", program.classes[class].name, count + 1),
        };
        let object = |id| numbered(heap.object(id).class, heap.object(id).count.unwrap_or(0));
        let region = |id, what: &str| match (heap.region(id).site, heap.region(id).identity) {
            (Some((_, class)), Identity::Single(count)) => {
                format!("{}.${what}", numbered(class, count))
            }
            _ => format!("${what}"),
        };
        let var = |proc: ProcId, var: Var| {
            let (proc, unnamed) = (&program.procs[proc], || format!("${var}"));
            let name = proc.vars[var].name.clone().unwrap_or_else(unnamed);
            (format!("{}::{name}", proc.name), Some(proc.vars[var].ty))
        };
        let (name, ty, job) = match cell {
            Cell::Var(job, proc, _, id) | Cell::Argument(job, _, _, proc, id) => {
                let (name, ty) = var(proc, id);
                (name, ty, Some(job))
            }
            Cell::Part(part, job) => {
                let name = match part {
                    Part::Field(id, field) => {
                        format!("{}.{}", object(id), program.fields[field].name)
                    }
                    Part::Elements(id) => format!("{}.$items", object(id)),
                    Part::Length(id) => format!("{}.$count", object(id)),
                    Part::Global(_, global) => program.globals[global].name.clone(),
                };
                (name, Some(self.type_of(part)), job)
            }
            Cell::Busy(id) => (region(id, "busy"), Some(Type::Bool), None),
            Cell::Locked(id) => (region(id, "locked"), Some(Type::Bool), None),
            Cell::Waiting(id) => (region(id, "waiting"), None, None),
            Cell::Issued(id) => (region(id, "issued"), None, None),
            Cell::Served(id) => (region(id, "served"), None, None),
            Cell::Number(job) => ("$number".to_owned(), None, Some(job)),
        };
        let (sort, bounds) = match (cell, ty) {
            (Cell::Part(Part::Elements(_), _), _) => (Sort::Array, Bounds::NONE),
            (_, Some(ty)) => (ty.into(), Signed::Wraps.bounds(ty)),
            (_, None) => (Sort::Int, Bounds::NONE),
        };
        let owner = job.map_or(Owner::Shared, |job| Owner::Local(self.templates[&job]));
        let symbol = self.model.declare(&name, sort, bounds, owner);
        self.symbols.insert(cell, symbol);
        symbol
    }
}
