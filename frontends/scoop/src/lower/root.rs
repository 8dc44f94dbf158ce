//! The procedure that starts the program.

use super::{Lowerer, body::Body, dispatch::Selector};
use crate::error::Result;
use crate::project::Root;
use scoopc_ir::Proc;

impl<'a> Lowerer<'a> {
    pub(super) fn main(&mut self, root: &Root<'a>) -> Result<Proc> {
        let (ty, first) = match root {
            Root::Creation(ty, procedure) => (*ty, *procedure),
            Root::Tests(ty, tests) => (*ty, tests[0]),
        };
        let shape = self.shape(ty)?;
        let mut body = Body::new(self, "main".into(), shape, true, first.decl.name.name.pos);
        body.make_process_cells();
        if let Root::Tests(_, tests) = root {
            let system = body.lower.system();
            let prepare = system.base_feature("any", "default_create")?.seed;
            let clean = system.base_feature("eqa_test_set", "on_clean")?.seed;
            for test in tests {
                body.cfg.pos = test.decl.name.name.pos;
                let set = body.create(ty, prepare, Vec::new(), false)?;
                for seed in [test.seed, clean] {
                    body.call_on(set.clone(), Selector::Feature(seed), Vec::new())?;
                }
            }
        } else {
            let mut args = Vec::new();
            if !first.decl.ast.args.is_empty() {
                args.push(body.call_library("arguments", "argument_array", Vec::new())?);
            }
            body.create(ty, first.seed, args, false)?;
        }
        Ok(body.finish())
    }
}
