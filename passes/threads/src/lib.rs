//! Makes a program of threads ready for the engines, and proves what it can without a search.
//!
//! The result has every run of the original, as far as the checked kinds can tell. Its locations
//! keep their [origins](scoopc_ir::Origin), so its runs can be replayed on the original.

mod analysis;
mod prepare;

pub use analysis::{Analysis, Target};
pub use prepare::{critical_sections, streamline};

use scoopc_ir::{InputKind, Kind, Program};
use std::convert::Infallible;
use std::ops::ControlFlow;

/// How the C library ends its clause about a program that could tell a freed address from a new one.
pub const COULD_TELL_REUSE: &str = "(ABA)";

/// The analysis, and the slicing that follows, cost about so many passes.
const ANALYSIS_PASSES: usize = 6;

/// What becomes of atomic accesses and fences.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Atomics {
    /// Regions of plain accesses, which is all that they are under sequential consistency.
    AsRegions,
    Kept,
}

/// What a search does with the waiters of condition variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiters {
    Kept,
    Ignored,
    /// Of `memory`, it checks only that nothing ends while it is waited on.
    Alone,
}

pub struct Prepared {
    pub program: Program,
    pub analysis: Analysis,
}

impl Prepared {
    /// Has like threads share the turns of their loops, which gives more runs. Returns whether any do. To the analysis,
    /// the accesses that this adds meet no others.
    pub fn pool_turns(&mut self) -> bool {
        prepare::pool_turns(&mut self.program)
    }
}

/// A program whose threads are each one procedure, as far as recursion and size allow.
pub struct Specialised(Prepared);

impl Specialised {
    pub fn of(original: &Program) -> Specialised {
        let ControlFlow::<Infallible, _>::Continue(done) =
            Specialised::in_turns(original, Atomics::AsRegions, &mut |_| {
                ControlFlow::Continue(())
            });
        done
    }

    /// `on_work` is told of each pass over so many locations, and can end the work.
    pub fn in_turns<B>(
        original: &Program,
        atomics: Atomics,
        on_work: &mut dyn FnMut(usize) -> ControlFlow<B>,
    ) -> ControlFlow<B, Specialised> {
        let program = prepare::specialise(original, atomics, on_work)?;
        on_work(ANALYSIS_PASSES * program.location_count())?;
        ControlFlow::Continue(Specialised(Prepared {
            analysis: Analysis::of(&program),
            program,
        }))
    }

    /// With its atomics, and with barriers as a [sole run](Specialised::for_sole_run) has them. None if it has no barrier.
    pub fn with_barriers<B>(
        original: &Program,
        on_work: &mut dyn FnMut(usize) -> ControlFlow<B>,
    ) -> ControlFlow<B, Option<Specialised>> {
        if original
            .inputs
            .values()
            .all(|input| input.kind != InputKind::SoleRun)
        {
            return ControlFlow::Continue(None);
        }
        let answered = prepare::with_answers(original, &[InputKind::AnyLayout, InputKind::SoleRun]);
        Specialised::in_turns(&answered, Atomics::Kept, on_work).map_continue(Some)
    }

    /// A slice for a run that may stand for all. The atomics must have been kept.
    pub fn for_sole_run(&self, kinds: &[Kind]) -> Program {
        let mut program = prepare::slice(&self.0.program, &self.0.analysis, kinds);
        prepare::sole_run::prepare(&mut program);
        program
    }

    /// Whether no run has a violation of this kind, by the thread-modular analysis alone.
    pub fn proves(&self, kind: Kind) -> bool {
        self.0.analysis.proves(&self.0.program, kind)
    }

    pub fn program(&self) -> &Program {
        &self.0.program
    }

    pub fn into_prepared(self) -> Prepared {
        self.0
    }

    /// For engines that know only checks: a slice in which every race fails one.
    pub fn sliced(&self, kinds: &[Kind]) -> Prepared {
        if !kinds.contains(&Kind::DataRace) || self.proves(Kind::DataRace) {
            return self.sliced_for_search(kinds);
        }
        let program = prepare::add_race_checks(&self.0.program, &self.0.analysis);
        Specialised(Prepared {
            analysis: Analysis::of(&program),
            program,
        })
        .sliced_for_search(kinds)
    }

    /// See [`Analysis::is_robust`]. The atomics must have been kept.
    pub fn is_robust(&self) -> bool {
        self.0.analysis.is_robust(&self.0.program)
    }

    /// Without what cannot matter to these kinds.
    pub fn sliced_for_search(&self, kinds: &[Kind]) -> Prepared {
        let program = prepare::slice(&self.0.program, &self.0.analysis, kinds);
        Prepared {
            analysis: Analysis::of(&program),
            program,
        }
    }

    /// The same, with fewer locations and like threads, for a search whose violations need no replay.
    pub fn sliced_for_proof(&self, kinds: &[Kind], waiters: Waiters) -> Prepared {
        let program = &mut self.0.program.clone();
        prepare::tails::fold_failures(program);
        let analysis = &Analysis::of(program);
        let mut program = match waiters {
            Waiters::Alone if kinds.contains(&Kind::Memory) => {
                let others =
                    Vec::from_iter(kinds.iter().copied().filter(|&kind| kind != Kind::Memory));
                prepare::slice_with_lives(program, analysis, &others)
            }
            _ => prepare::slice(program, analysis, kinds),
        };
        prepare::tails::merge(&mut program);
        prepare::share_equal_threads(&mut program);
        Prepared {
            analysis: Analysis::of(&program),
            program,
        }
    }

    /// The same, for a search that tells threads apart only by their code and their values.
    pub fn sliced_with_shared_code(&self, kinds: &[Kind]) -> Prepared {
        let mut program = prepare::slice(&self.0.program, &self.0.analysis, kinds);
        prepare::share_equal_threads(&mut program);
        Prepared {
            analysis: Analysis::of(&program),
            program,
        }
    }
}

/// The program for a proof in which freed addresses may be given again.
pub fn with_reuse(original: &Program) -> Program {
    prepare::with_answers(original, &[InputKind::AnyLayout, InputKind::Reuse])
}

fn debug_verify(program: &Program, step: &str) {
    if cfg!(debug_assertions)
        && let Err(error) = scoopc_ir::verify(program)
    {
        panic!("{step} broke the IR: {error}");
    }
}
