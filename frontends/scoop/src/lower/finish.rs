//! What can only be done when every shape is known.

use super::{ClassTest, Lowerer, cfg::*, equality::has_shape};
use crate::error::Result;
use crate::model::{Origin, Ty};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use scoopc_ir::*;

impl<'a> Lowerer<'a> {
    pub fn finish(&mut self) -> Result<()> {
        self.write_class_tests()?;
        self.write_late_procs();
        self.bind_calls();
        self.program.procs.values_mut().for_each(compact);
        let files = self.checker.system.files.iter();
        self.program.files = files
            .map(|file| File {
                name: file.name.clone(),
                library: file.origin == Origin::Base,
            })
            .collect();
        Ok(())
    }

    fn write_class_tests(&mut self) -> Result<()> {
        for (test, proc, pos) in std::mem::take(&mut self.class_tests) {
            let (name, ancestor) = match test {
                ClassTest::Conforms(ty) | ClassTest::UsersConforms(ty) => {
                    (format!("attached {{{ty}}}"), ty.class())
                }
                ClassTest::IsExpanded => {
                    ("is_expanded".into(), Some(self.system().base_class("any")))
                }
            };
            let mut cfg = Cfg::new(name, pos);
            let object = Expr::Var(cfg.parameter(None, Type::Ref));
            if let ClassTest::UsersConforms(ty) = test {
                self.refuse_doubtful_kin(&mut cfg, &object, ty)?;
            }
            let mut cases = Vec::new();
            for shape in ancestor.map_or(Vec::new(), |class| self.live_descendants(class)) {
                let own = self.shapes[shape].ty;
                let passes = match test {
                    ClassTest::Conforms(ty) | ClassTest::UsersConforms(ty) => {
                        self.system().conforms(own, ty)?
                    }
                    ClassTest::IsExpanded => own.is_expanded(),
                };
                if passes {
                    cases.push(has_shape(&object, shape));
                }
            }
            cfg.give(balanced(&cases, or, false), Type::Bool);
            self.program.procs[proc] = cfg.finish();
        }
        Ok(())
    }

    /// The embedded library has fewer abstract classes than the real one, where a string is a
    /// collection, say. So it cannot tell that one of its structures is none of them.
    fn refuse_doubtful_kin(&mut self, cfg: &mut Cfg, object: &Expr, ty: Ty<'a>) -> Result<()> {
        let is_abstract = ["container", "collection", "resizable", "readable_indexable"]
            .iter()
            .any(|it| ty.is(it));
        let Some(ancestor) = ty.class().filter(|class| is_abstract && class.is_embedded) else {
            return Ok(());
        };
        let any = self.system().base_class("any");
        for shape in self.live_descendants(any) {
            let class = self.shapes[shape].class;
            if class.is_model()
                && self
                    .system()
                    .ancestry(class)?
                    .classes()
                    .all(|it| it != ancestor)
            {
                let next = cfg.location();
                cfg.proceed_if(has_shape(object, shape), next);
                cfg.stop(Action::Unsupported(format!(
                    "a test of whether {class} is a {ancestor}, which needs the real EiffelBase"
                )));
                cfg.at = next;
                self.needs.uses_eiffel_base = true;
            }
        }
        Ok(())
    }

    /// Keeps only the dispatch tables that have a choice to make.
    fn bind_calls(&mut self) {
        let methods = std::mem::take(&mut self.program.methods);
        let callees: PrimaryMap<MethodId, Option<Callee>> = methods
            .into_iter()
            .map(|(_, mut method)| match method.targets[..] {
                [] => None,
                [(_, only)] => Some(Callee::Direct(only)),
                _ => {
                    method.targets.sort_unstable();
                    Some(Callee::Method(self.program.methods.push(method)))
                }
            })
            .collect();
        let locations = self
            .program
            .procs
            .values_mut()
            .flat_map(|proc| proc.locations.values_mut());
        for edge in locations.flat_map(|location| &mut location.edges) {
            if let Action::Call { callee, .. } = &mut edge.action
                && let Callee::Method(method) = *callee
            {
                match callees[method] {
                    Some(bound) => *callee = bound,
                    // The target can only be void, so the check before the call has failed.
                    None => edge.action = Action::Raise,
                }
            }
        }
    }
}

/// Drops unreachable locations, and the `Skip` edges that only join paths.
fn compact(proc: &mut Proc) {
    let skipped = |mut loc: Loc| {
        // The bound only matters on a cycle of skips.
        for _ in 0..proc.locations.len() {
            match &proc.locations[loc].edges[..] {
                [
                    Edge {
                        action: Action::Skip,
                        target,
                        ..
                    },
                ] => loc = *target,
                _ => break,
            }
        }
        loc
    };
    let mut numbers: SecondaryMap<Loc, Option<Loc>> = SecondaryMap::new();
    let mut order: Vec<Loc> = Vec::new();
    let mut number = |old: Loc, order: &mut Vec<Loc>| {
        *numbers[old].get_or_insert_with(|| {
            order.push(old);
            Loc::from_u32(order.len() as u32 - 1)
        })
    };
    let start = Some(skipped(proc.entry))
        .filter(|&start| start != proc.exit)
        .unwrap_or(proc.entry);
    let entry = number(start, &mut order);
    let exit = number(proc.exit, &mut order);
    let mut locations = PrimaryMap::<Loc, Location>::new();
    while let Some(&old) = order.get(locations.len()) {
        let mut location = proc.locations[old].clone();
        for edge in &mut location.edges {
            edge.target = if edge.action.continues() {
                number(skipped(edge.target), &mut order)
            } else {
                exit
            };
        }
        if let Some(handler) = &mut location.handler {
            handler.target = number(skipped(handler.target), &mut order);
        }
        locations.push(location);
    }
    proc.locations = locations;
    proc.entry = entry;
    proc.exit = exit;
}
