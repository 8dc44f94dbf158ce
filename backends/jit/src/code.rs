//! The compiled code of a program: what is hot enough to compile, and the way in and out.

#![allow(unsafe_code)]

use crate::calls::Context;
use crate::translate::{Exit, Translation, translate};
use crate::{Frame, Image, Runtime};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_entity::{EntityRef, PrimaryMap};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use scoopc_ir::{Loc, Proc, ProcId};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, Ordering};

/// To compile a location takes about as long as to interpret this many edges.
const EDGES_PER_LOCATION: u64 = 1_000;
/// A procedure counts as this much longer, for what each compilation costs.
const OVERHEAD_LOCATIONS: u64 = 40;
/// Of a long procedure, only about the first is reached and compiled. Past the second it is mostly
/// generated code, which runs straight through.
const USUAL_HOT_LOCATIONS: u64 = 400;
const HUGE_LOCATIONS: u64 = 1_500;
/// Compiled calls nest within so many slots, which bounds the machine's own stack.
const NESTED_SLOTS: usize = 1 << 14;

/// Takes the context, the frame and the number of an entry. Gives 0 if the procedure has returned.
/// Otherwise each frame's first slot points to its [`Exit`].
type Function = unsafe extern "C" fn(*mut Context, *mut u64, u64) -> u64;

/// A compiled procedure.
pub struct Unit {
    function: Function,
    translation: Translation,
}

impl Unit {
    /// Whether it can start at the location, and get anywhere within the fuel.
    #[inline]
    pub fn starts_at(&self, loc: Loc, fuel: i64) -> bool {
        self.translation.entries[loc].is_some_and(|entry| fuel >= entry.fuel.into())
    }
}

/// What is known of one procedure. Several threads add to it at once, and may lose a sample.
pub(crate) struct Profile {
    /// The edges that have been interpreted there since it was last compiled.
    heat: AtomicU64,
    /// How many locations are `reached`.
    news: AtomicU64,
    compilations: AtomicU64,
    /// For each location: has a branch led there, if any can?
    reached: Box<[AtomicBool]>,
    unit: AtomicPtr<Unit>,
    /// What compiled callers call, or null.
    pub function: AtomicPtr<u8>,
}

impl Profile {
    pub fn is_reached(&self, loc: Loc) -> bool {
        self.reached[loc.index()].load(Ordering::Relaxed)
    }
}

struct Backend {
    module: JITModule,
    /// All that were ever made, since a thread may still be in one that has been replaced.
    #[expect(clippy::vec_box, reason = "profiles point to them")]
    units: Vec<Box<Unit>>,
}

pub struct Code<'p> {
    pub image: Image<'p>,
    pub(crate) profiles: PrimaryMap<ProcId, Profile>,
    edges_per_location: u64,
    backend: Mutex<Option<Backend>>,
}

fn native_module() -> Option<JITModule> {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) {
        "true"
    } else {
        "false"
    };
    for (name, value) in [("opt_level", "speed"), ("enable_verifier", verifies)] {
        flags.set(name, value).ok()?;
    }
    let isa = cranelift_native::builder().ok()?;
    let isa = isa.finish(settings::Flags::new(flags)).ok()?;
    let names = cranelift_module::default_libcall_names();
    (isa.pointer_bits() == 64 && cfg!(target_endian = "little"))
        .then(|| JITModule::new(JITBuilder::with_isa(isa, names)))
}

/// For each location: does no branch lead there?
fn unbranched(proc: &Proc) -> Vec<bool> {
    let mut all = vec![true; proc.locations.len()];
    for branch in proc.locations.values().filter(|it| it.edges.len() > 1) {
        for edge in &branch.edges {
            all[edge.target.index()] = false;
        }
    }
    all
}

impl<'p> Code<'p> {
    pub fn new(image: Image<'p>) -> Code<'p> {
        let profiles = image.program.procs.values().map(|proc| Profile {
            heat: AtomicU64::new(0),
            news: AtomicU64::new(0),
            compilations: AtomicU64::new(0),
            reached: unbranched(proc).into_iter().map(AtomicBool::new).collect(),
            unit: AtomicPtr::default(),
            function: AtomicPtr::default(),
        });
        Code {
            profiles: profiles.collect(),
            image,
            edges_per_location: EDGES_PER_LOCATION,
            backend: Mutex::default(),
        }
    }

    /// Compiles each procedure as soon as it has any heat, with all its branches.
    pub fn compile_eagerly(&mut self) {
        for reached in self
            .profiles
            .values_mut()
            .flat_map(|profile| &mut profile.reached)
        {
            *reached.get_mut() = true;
        }
        self.edges_per_location = 0;
    }

    /// Whether a branch to the location has been taken. It is true of any other location.
    pub fn is_reached(&self, proc: ProcId, loc: Loc) -> bool {
        self.profiles[proc].is_reached(loc)
    }

    /// Notes where a branch has led. Only such targets are compiled.
    #[inline]
    pub fn reach(&self, proc: ProcId, loc: Loc) {
        let profile = &self.profiles[proc];
        if !profile.is_reached(loc) {
            profile.reached[loc.index()].store(true, Ordering::Relaxed);
            profile.news.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Notes that so many edges have been interpreted in a procedure, or in what it calls. Compiles
    /// it once that has cost as much as compiling would.
    pub fn heat(&self, proc: ProcId, edges: u64) {
        let profile = &self.profiles[proc];
        let heat = profile.heat.fetch_add(edges, Ordering::Relaxed) + edges;
        let locations = profile.reached.len() as u64;
        let length = locations.min(USUAL_HOT_LOCATIONS)
            + locations.saturating_sub(HUGE_LOCATIONS)
            + OVERHEAD_LOCATIONS;
        let compilations = profile.compilations.load(Ordering::Relaxed);
        let threshold = (self.edges_per_location * length) << (compilations / 2).min(16);
        if heat >= threshold {
            profile.heat.store(0, Ordering::Relaxed);
            self.compile(proc);
        }
    }

    fn news_in(&self, procs: &[ProcId]) -> u64 {
        let news = procs
            .iter()
            .map(|&it| self.profiles[it].news.load(Ordering::Relaxed));
        news.sum()
    }

    #[cold]
    fn compile(&self, proc: ProcId) -> Option<()> {
        let is_current =
            |unit: &Unit| self.news_in(&unit.translation.procs) == unit.translation.news;
        // While another thread compiles, this one interprets.
        let mut backend = self.backend.try_lock().ok()?;
        if self.unit(proc).is_some_and(is_current) {
            return None;
        }
        let profile = &self.profiles[proc];
        profile.compilations.fetch_add(1, Ordering::Relaxed);
        if backend.is_none() {
            *backend = Some(Backend {
                module: native_module()?,
                units: Vec::new(),
            });
        }
        let Backend { module, units } = backend.as_mut()?;
        let mut context = module.make_context();
        let mut translation = translate(self, proc, &mut context.func, module.target_config());
        translation.news = self.news_in(&translation.procs);
        let id = module
            .declare_anonymous_function(&context.func.signature)
            .ok()?;
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok()?;
        module.finalize_definitions().ok()?;
        let address = module.get_finalized_function(id);
        // SAFETY: `translate` gives the function this signature.
        let function = unsafe { std::mem::transmute::<*const u8, Function>(address) };
        let unit = units.push_mut(Box::new(Unit {
            function,
            translation,
        }));
        profile.unit.store(&raw mut **unit, Ordering::Release);
        profile
            .function
            .store(address.cast_mut(), Ordering::Release);
        Some(())
    }

    #[inline]
    pub fn unit(&self, proc: ProcId) -> Option<&Unit> {
        // SAFETY: a unit is boxed, is never changed, and lives as long as `self`.
        unsafe { self.profiles[proc].unit.load(Ordering::Acquire).as_ref() }
    }

    /// Runs the last frame, whose procedure [starts](Unit::starts_at) at its location, and takes
    /// from the fuel the edges that it has taken. That frame may then be at its exit, or below others.
    pub fn run(
        &self,
        runtime: &mut impl Runtime,
        frames: &mut Vec<Frame>,
        slots: &mut Vec<u64>,
        fuel: &mut i64,
    ) {
        let mut top = frames.pop().expect("a thread that runs has a frame");
        let unit = self
            .unit(top.proc)
            .expect("the procedure has been compiled");
        let Some(entry) = unit.translation.entries[top.loc] else {
            return frames.push(top);
        };
        let needed = top.base + unit.translation.slots;
        if slots.len() < needed {
            slots.resize(needed, 0);
        }
        assert!(top.base >= self.image.program.globals.len());
        let end = slots.len().min(needed + NESTED_SLOTS);
        let mut context = Context::new(runtime, &mut slots[..end], *fuel);
        // SAFETY: the slots hold the globals and this frame, and each callee checks for room. An
        // access of memory is within the limit of its page's entry.
        let has_exit = unsafe {
            let frame = context.slots.add(top.base);
            (unit.function)(&mut context, frame, entry.number.into()) != 0
        };
        *fuel = context.fuel;
        if !has_exit {
            top.loc = self.image.program.procs[top.proc].exit;
            return frames.push(top);
        }
        let mut base = top.base;
        loop {
            // SAFETY: the code has just stored this pointer, into a unit that is never dropped.
            let exit = unsafe { &*(slots[base] as *const Exit) };
            *fuel -= i64::from(exit.edges);
            frames.extend(exit.frames.iter().map(|&frame| Frame {
                base: base + frame.base,
                ..frame
            }));
            base = frames
                .last()
                .map_or(base, |last| last.end(self.image.program));
            if !exit.is_in_call {
                break;
            }
        }
        // The code may have taken a branch that the interpreter has never seen taken.
        if let Some(top) = frames.last() {
            self.reach(top.proc, top.loc);
        }
        // A callee may have stopped for lack of room.
        if slots.len() < base + NESTED_SLOTS.min(base) {
            slots.resize(2 * base, 0);
        }
    }
}

impl Drop for Code<'_> {
    fn drop(&mut self) {
        if let Ok(backend) = self.backend.get_mut()
            && let Some(backend) = backend.take()
        {
            // SAFETY: `run` borrows `self`, so none of the code is running.
            unsafe { backend.module.free_memory() };
        }
    }
}
