//! Gives program points their names.

use cranelift_entity::PrimaryMap;
use foldhash::{HashMap, HashSet};
use scoopc_ir::prs::{Atom, Point};
use scoopc_ir::{Loc, ProcId, Program, Span};

/// A place in a procedure.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site {
    At(Loc),
    /// After a forked procedure has returned and its own children have.
    Done,
}

pub struct Points<'a> {
    program: &'a Program,
    labels: HashMap<(ProcId, Site), &'a str>,
    /// Made-up names keep clear of these.
    reserved: HashSet<&'a str>,
    /// How often each name has been asked for.
    taken: HashMap<String, u32>,
    atoms: HashMap<(ProcId, Site), Atom>,
    pub all: PrimaryMap<Atom, Point>,
}

impl<'a> Points<'a> {
    pub fn new(program: &'a Program, labels: &'a [(ProcId, Loc, String)]) -> Points<'a> {
        let entry = |(id, loc, label): &'a (_, _, String)| ((*id, Site::At(*loc)), label.as_str());
        Points {
            program,
            labels: labels.iter().map(entry).collect(),
            reserved: labels.iter().map(|(_, _, name)| name.as_str()).collect(),
            taken: HashMap::default(),
            atoms: HashMap::default(),
            all: PrimaryMap::new(),
        }
    }

    /// The point of a site, which is made if it is new.
    pub fn get(&mut self, id: ProcId, site: Site) -> Atom {
        if let Some(&atom) = self.atoms.get(&(id, site)) {
            return atom;
        }
        let proc = &self.program.procs[id];
        let stem = proc.name.replace(|c: char| !c.is_alphanumeric(), "_");
        let label = self.labels.get(&(id, site)).copied();
        let preferred_name = match (label, site) {
            (Some(label), _) => label.to_owned(),
            (None, Site::Done) => format!("d_{stem}"),
            (None, Site::At(loc)) if loc == proc.entry => format!("i_{stem}"),
            (None, Site::At(loc)) if loc == proc.exit => format!("r_{stem}"),
            (None, Site::At(loc)) => format!("{stem}_{}", loc.as_u32()),
        };
        let point = Point {
            name: self.distinct(preferred_name, label.is_some()),
            label: label.map(str::to_owned),
            procedure: proc.name.clone(),
            span: self.span(id, site),
            waits: None,
        };
        let atom = self.all.push(point);
        self.atoms.insert((id, site), atom);
        atom
    }

    /// No preferred name has a prime, so a primed name is free.
    fn distinct(&mut self, preferred_name: String, is_label: bool) -> String {
        let is_reserved = !is_label && self.reserved.contains(preferred_name.as_str());
        let preferred_name = if is_reserved {
            preferred_name + "'"
        } else {
            preferred_name
        };
        let count = self.taken.entry(preferred_name.clone()).or_default();
        *count += 1;
        match *count {
            1 => preferred_name,
            nth => format!("{preferred_name}'{nth}"),
        }
    }

    fn span(&self, id: ProcId, site: Site) -> Span {
        let proc = &self.program.procs[id];
        let own = match site {
            Site::At(loc) => proc.locations[loc].edges.first(),
            Site::Done => None,
        };
        let heading = proc.routine.map(|id| self.program.routines[id].span);
        let any = || {
            let procs = [proc].into_iter().chain(self.program.procs.values());
            procs
                .flat_map(|p| p.edges())
                .map(|(_, edge)| edge.span)
                .next()
        };
        let found = own.map(|edge| edge.span).or(heading).or_else(any);
        found.unwrap_or(Span {
            file: scoopc_ir::FileId::from_u32(0),
            line: 1,
            column: 1,
        })
    }
}
