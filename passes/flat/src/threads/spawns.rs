//! The templates of a program: one for each place that spawns, in each template.

use crate::{Model, TemplateId};
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use scoopc_ir::{Action, Loc, ProcId, Program, ThreadAction, cap_reached};
use scoopc_smt::{Map, Set};

const MAX_TEMPLATES: usize = 2_000;

#[derive(Default)]
pub struct Spawns {
    /// The procedure of each template, and the template that first starts it.
    templates: PrimaryMap<TemplateId, (ProcId, Option<TemplateId>)>,
    children: Map<(TemplateId, Loc), TemplateId>,
    repeated: EntitySet<TemplateId>,
    in_loops: SecondaryMap<ProcId, EntitySet<Loc>>,
    /// What joins wait for: see `Meaning::Ended`.
    pub awaited: Set<Option<ProcId>>,
}

impl Spawns {
    /// Adds the templates to the model.
    pub fn of(program: &Program, model: &mut Model) -> Result<Spawns, String> {
        let mut this = Spawns::default();
        this.templates.push((program.entry, None));
        for template in (0..).map(TemplateId::new) {
            let Some(&(id, _)) = this.templates.get(template) else {
                break;
            };
            if template.index() == MAX_TEMPLATES {
                cap_reached(MAX_TEMPLATES, "thread templates in the model");
                return Err(format!(
                    "threads are started in over {MAX_TEMPLATES} places"
                ));
            }
            let proc = &program.procs[id];
            model.add_template(proc.name.clone());
            let steps = || {
                proc.locations
                    .keys()
                    .flat_map(|loc| proc.successors(loc).map(move |next| (loc, next)))
            };
            let components = crate::graph::components(proc.locations.len(), steps());
            this.in_loops[id].extend(
                steps()
                    .filter(|s| components[s.0] == components[s.1])
                    .map(|s| s.0),
            );
            for (loc, edge) in proc.edges() {
                match edge.action {
                    Action::Thread(ThreadAction::Spawn { proc, .. }) => {
                        this.add_child(template, loc, proc)
                    }
                    Action::Thread(ThreadAction::Join { .. }) => _ = this.awaited.insert(None),
                    Action::Thread(ThreadAction::JoinAny(proc)) => {
                        _ = this.awaited.insert(Some(proc))
                    }
                    _ => {}
                }
            }
        }
        for (template, &(_, parent)) in this.templates.iter() {
            if parent.is_some_and(|parent| this.repeated.contains(parent)) {
                this.repeated.insert(template);
            }
        }
        Ok(this)
    }

    fn add_child(&mut self, parent: TemplateId, loc: Loc, proc: ProcId) {
        let mut lineage =
            std::iter::successors(Some(parent), |&template| self.templates[template].1);
        let ancestor =
            lineage.find(|&template| template != Model::MAIN && self.proc_of(template) == proc);
        let child = ancestor.unwrap_or_else(|| self.templates.push((proc, Some(parent))));
        if ancestor.is_some() || self.in_loops[self.proc_of(parent)].contains(loc) {
            self.repeated.insert(child);
        }
        self.children.insert((parent, loc), child);
    }

    pub fn templates(&self) -> impl Iterator<Item = TemplateId> + use<> {
        self.templates.keys()
    }

    pub fn proc_of(&self, template: TemplateId) -> ProcId {
        self.templates[template].0
    }

    pub fn child(&self, parent: TemplateId, loc: Loc) -> TemplateId {
        self.children[&(parent, loc)]
    }

    pub fn is_unique(&self, template: TemplateId) -> bool {
        !self.repeated.contains(template)
    }

    /// Whether a run passes the location at most once, in threads of the template.
    pub fn is_once(&self, template: TemplateId, loc: Loc) -> bool {
        self.is_unique(template) && !self.in_loops[self.proc_of(template)].contains(loc)
    }
}
