//! A program that is ready to run, and what its runs share.

use crate::memory::{Memory, Tags};
use cranelift_entity::PrimaryMap;
use scoopc_ir::*;
use scoopc_jit::{Code, Image};
use std::sync::OnceLock;

/// What counts as a violation in a run.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Rules {
    pub kinds: Vec<Kind>,
    /// Whether each atomic access synchronises as one that is `seq_cst`, whatever its order.
    pub is_sequentially_consistent: bool,
    /// Whether an atomic read may get another write than the latest, as RC11 allows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reads_older_writes: bool,
}

/// How code is executed. No result depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tier {
    /// Interpreted until it is hot.
    #[default]
    Adaptive,
    Interpreted,
    /// Compiled as soon as it has run at all.
    Compiled,
}

pub struct Executable<'p> {
    pub(crate) program: &'p Program,
    pub(crate) code: Code<'p>,
    pub(crate) tier: Tier,
    /// The static blocks as they start.
    pub(crate) statics: Memory,
    /// The values that inputs are tried with.
    pub(crate) samples: Vec<i64>,
    pub(crate) has_exits: bool,
    /// A clause about the first run that has ended where [nothing is known](Conventions::is_lost_after) of it.
    pub lost_run: OnceLock<String>,
}

impl<'p> Executable<'p> {
    /// Fails, with a clause, if the static blocks do not fit in memory.
    pub fn new(program: &'p Program, tier: Tier) -> Result<Executable<'p>, String> {
        Executable::with_tags(program, tier, Tags::Short)
    }

    pub(crate) fn with_tags(
        program: &'p Program,
        tier: Tier,
        tags: Tags,
    ) -> Result<Executable<'p>, String> {
        let mut statics = Memory::new(program.size_of(Type::Addr), tags);
        let mut addresses = PrimaryMap::new();
        for (id, block) in &program.blocks {
            addresses.push(match block.storage {
                Storage::Static { size, .. } => statics
                    .allocate(id, &block.storage, size, None)
                    .ok_or("the static variables do not fit in the address space")?,
                _ => 0,
            });
        }
        let image = Image::new(program, addresses, statics.tag_shift());
        for (id, block) in &program.blocks {
            let Storage::Static { initial, .. } = &block.storage else {
                continue;
            };
            for (offset, ty, value) in initial {
                let address = image.bits(&id.address((*offset).into()));
                statics.store(address, program.size_of(*ty), ty.stored(image.bits(value)));
            }
        }
        statics.pages.share();
        let mut code = Code::new(image);
        if tier == Tier::Compiled {
            code.compile_eagerly();
        }
        let is_exit = |edge: &Edge| matches!(edge.action, Action::Thread(ThreadAction::Exit(_)));
        Ok(Executable {
            program,
            code,
            tier,
            statics,
            samples: program.sample_values(),
            lost_run: OnceLock::new(),
            has_exits: program
                .procs
                .values()
                .flat_map(Proc::edges)
                .any(|it| is_exit(it.1)),
        })
    }

    /// Has inputs tried with these values as often as with the smallest numbers.
    pub fn favour(&mut self, values: &[i64]) {
        self.samples = [values, &self.samples].concat();
    }
}
