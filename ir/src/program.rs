//! A whole program, and its declarations.

use crate::*;
use cranelift_entity::PrimaryMap;
use std::ops::RangeInclusive;

#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub name: String,
    pub fields: Vec<FieldId>,
    /// The type of the elements, if the objects are arrays.
    pub element: Option<Type>,
    /// An object that is an argument or the result of a call between regions is copied across,
    /// with the expanded objects in its fields, and passes no lock.
    pub expanded: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Reports hide a name that starts with `$`.
    pub name: String,
    pub ty: Type,
    pub class: ClassId,
    /// The position in [`Class::fields`].
    pub index: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    pub name: String,
    /// Sorted by class. All procedures have one signature.
    pub targets: Vec<(ClassId, ProcId)>,
}

impl Method {
    pub fn target(&self, class: ClassId) -> Option<ProcId> {
        let found = self.targets.binary_search_by_key(&class, |target| target.0);
        found.ok().map(|index| self.targets[index].1)
    }
}

/// A variable with one copy per region.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub name: String,
    pub ty: Type,
    /// A new region starts with its creator's value instead of zero. Process-wide state is
    /// an object in a passive region, held by such a global.
    pub inherited: bool,
}

/// A routine of the user's, whether or not any procedure is compiled from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Routine {
    pub name: String,
    pub span: Span,
}

/// One clause in the source, shared by all the copies compiled from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub kind: Kind,
    /// A noun phrase, such as "precondition `not_empty` of POT.take".
    pub description: String,
    pub span: Span,
}

/// What a single run reads for an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// An `i64`: milliseconds since 1970.
    Clock,
    /// An `i64`: nanoseconds since 1970. Only threads have it.
    FineClock,
    /// The same in two parts, which spares a proof a division: the seconds, and then their fraction,
    /// in the unit that its range suggests.
    Seconds,
    Fraction,
    /// A line of the console, converted from text to the input's type.
    Line,
    /// The code of the console's next character.
    Character,
    /// A value picked at random.
    Arbitrary,
    /// Whether something happens that is allowed and rare, such as a weak compare-and-swap's
    /// failure. A plain run takes `false`.
    Spurious,
    /// Whether the run stands for every layout of memory, as those of a proof do. Its range is 1
    /// alone, and a single run takes 0.
    AnyLayout,
    /// Whether the run is to stand for every schedule. Its range is 0 alone, and only such a run takes 1.
    SoleRun,
    /// Whether freed addresses may be given again. Its range is 0 alone. A single run takes 1, and so does the second
    /// attempt at a proof, if the first has found that the program could tell.
    Reuse,
    /// A signed number that a proof takes in place of one which is costly to follow. Its range has no negative
    /// number. Every run, even the replay of a proof's, takes -1, and then computes the real one.
    StandIn,
    /// A run goes on with a number that is only close to the real one, so a test that fails from then on is only
    /// possible. Its range is 0 alone.
    Approximation,
    /// A run passes over a call of a function that has no definition, whose name is the input's
    /// description. What it finds from then on is only possible. Its range is 0 alone.
    UndefinedCall,
    /// 1 if nothing points to some block of the heap, and 0 if a run cannot tell. A proof takes both.
    Leak,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// A noun phrase, such as "the clock".
    pub description: String,
    pub kind: InputKind,
    pub ty: Type,
    /// The values of an integer input, if fewer than its type's.
    pub range: Option<RangeInclusive<i64>>,
}

impl Input {
    /// Its least and its greatest number.
    pub fn bounds(&self) -> RangeInclusive<i128> {
        match &self.range {
            Some(range) => (*range.start()).into()..=(*range.end()).into(),
            None => self.ty.bounds(),
        }
    }
}

/// A constant of the user's that `-D` can override.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    /// As `-D` takes it.
    pub name: String,
    pub value: i64,
}

/// Something that a program uses and the IR does not model in full, so that a proof needs an
/// assumption.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// An atomic access with an order weaker than sequential consistency.
    WeakOrder,
    /// The program's arguments, which were compiled in as none.
    CommandLine,
    /// Leaks are looked for as the program ends, so a run that never ends could hide one.
    Leaks,
    /// A wait has lost its deadline, since it may time out only once nothing else can run. That is
    /// exact unless a run comes to such a point.
    LateTimeout,
}

/// What a program of threads expects of a verifier, beyond its code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Conventions {
    /// SV-COMP's: a violation of a kind that is not checked ends the run, and only blocking is a deadlock.
    #[default]
    Task,
    /// The same, but to spin for ever is a deadlock too: a thread stays in a loop, and takes no
    /// [`ThreadAction::Progress`].
    Harness,
    /// Spinning is a deadlock. A run goes on after an overflow or an exit status that is not checked,
    /// and no proof passes over a fault of memory that is not.
    Native,
}

impl Conventions {
    pub fn counts_spinning(self) -> bool {
        self != Conventions::Task
    }

    /// Whether a run goes on after a violation of this kind, if that is not checked.
    pub fn goes_on_after(self, kind: Kind) -> bool {
        self == Conventions::Native && matches!(kind, Kind::Overflow | Kind::ExitStatus)
    }

    /// Whether nothing is known of a run after such a violation, if that is not checked.
    pub fn is_lost_after(self, kind: Kind) -> bool {
        self == Conventions::Native && kind == Kind::Memory
    }
}

/// A count that can be taken in every state.
#[derive(Clone, Debug, PartialEq)]
pub enum Probe {
    /// The processors with one of these procedures on their stack.
    Inside(Vec<ProcId>),
    /// The processors whose next edge is one of these checks.
    At(Vec<CheckId>),
    /// The objects that satisfy their class's `ref -> bool` procedure. Objects of these
    /// classes are never collected.
    Objects(Vec<(ClassId, ProcId)>),
}

/// The model of memory and concurrency, which decides the actions that a program may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Objects in regions that share no memory.
    Regions,
    /// [Threads](crate::ThreadAction) that share blocks of bytes.
    Threads {
        /// 4 or 8.
        address_bytes: u8,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub files: PrimaryMap<FileId, File>,
    pub classes: PrimaryMap<ClassId, Class>,
    pub fields: PrimaryMap<FieldId, Field>,
    pub methods: PrimaryMap<MethodId, Method>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub blocks: PrimaryMap<BlockId, Block>,
    pub dialect: Dialect,
    pub routines: PrimaryMap<RoutineId, Routine>,
    pub checks: PrimaryMap<CheckId, Check>,
    pub inputs: PrimaryMap<InputId, Input>,
    pub probes: PrimaryMap<ProbeId, Probe>,
    pub procs: PrimaryMap<ProcId, Proc>,
    /// The integer constants that compiled code uses.
    pub constants: Vec<Constant>,
    /// With the place of their first use.
    pub caveats: Vec<(Caveat, Span)>,
    pub conventions: Conventions,
    /// What a proof takes for granted, in sentences.
    pub assumptions: Vec<String>,
    /// The functions that the user has accepted to return anything and touch nothing.
    pub stubs: Vec<String>,
    pub disk: Disk,
    pub debug_info: DebugInfo,
    /// Run without arguments by the first processor.
    pub entry: ProcId,
}

impl Default for Program {
    /// A program without declarations, whose entry is the first procedure to be added.
    fn default() -> Program {
        Program {
            files: PrimaryMap::new(),
            classes: PrimaryMap::new(),
            fields: PrimaryMap::new(),
            methods: PrimaryMap::new(),
            globals: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            dialect: Dialect::Regions,
            routines: PrimaryMap::new(),
            checks: PrimaryMap::new(),
            inputs: PrimaryMap::new(),
            probes: PrimaryMap::new(),
            procs: PrimaryMap::new(),
            constants: Vec::new(),
            caveats: Vec::new(),
            conventions: Conventions::Task,
            assumptions: Vec::new(),
            stubs: Vec::new(),
            disk: Disk::default(),
            debug_info: DebugInfo::default(),
            entry: ProcId::from_u32(0),
        }
    }
}

/// A location of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub proc: ProcId,
    pub loc: Loc,
}

impl Site {
    pub fn new(proc: ProcId, loc: Loc) -> Site {
        Site { proc, loc }
    }
}

impl From<(ProcId, Loc)> for Site {
    fn from((proc, loc): (ProcId, Loc)) -> Site {
        Site { proc, loc }
    }
}

impl Program {
    /// The action at a site that is no exit. At a branch it is the first guard.
    pub fn action(&self, site: Site) -> &Action {
        self.procs[site.proc].action(site.loc)
    }

    /// Each site that is no exit, with its [action](Program::action).
    pub fn actions(&self) -> impl Iterator<Item = (Site, &Action)> {
        self.procs.iter().flat_map(|(id, proc)| {
            proc.locations.iter().filter_map(move |(loc, location)| {
                Some((Site::new(id, loc), &location.edges.first()?.action))
            })
        })
    }

    /// The size of the code.
    pub fn location_count(&self) -> usize {
        self.procs.values().map(|proc| proc.locations.len()).sum()
    }

    /// The procedures that a call can run.
    pub fn callees(&self, callee: Callee) -> impl Iterator<Item = ProcId> {
        let (direct, targets) = match callee {
            Callee::Direct(proc) => (Some(proc), &[][..]),
            Callee::Method(method) => (None, &self.methods[method].targets[..]),
        };
        direct
            .into_iter()
            .chain(targets.iter().map(|target| target.1))
    }

    /// The bytes that a value takes in memory; 0 if it cannot be stored there.
    pub fn size_of(&self, ty: Type) -> u32 {
        match ty {
            Type::Bool => 1,
            Type::Int(int) => u32::from(int.bits / 8),
            Type::F32 => 4,
            Type::F64 => 8,
            Type::Addr => match self.dialect {
                Dialect::Regions => 0,
                Dialect::Threads { address_bytes } => address_bytes.into(),
            },
            Type::Text | Type::Ref => 0,
        }
    }

    /// The unsigned integer that is as wide as an address.
    pub fn address_as_integer(&self) -> Type {
        Type::int(8 * self.size_of(Type::Addr) as u8, false)
    }

    pub fn position(&self, span: Span) -> Position {
        Position {
            file: self.files[span.file].name.clone(),
            line: span.line,
            column: span.column,
        }
    }

    /// Is the span in a file of the user's?
    pub fn is_users(&self, span: Span) -> bool {
        !self.files[span.file].library
    }
}
