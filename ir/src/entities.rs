//! A `u32` newtype per kind of entity, printed as in the text form.

use cranelift_entity::entity_impl;
use serde::{Deserialize, Serialize};

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    /// A source file.
    FileId "file",
    /// A layout of objects.
    ClassId "class",
    /// A field of one class.
    FieldId "field",
    /// A dispatch table.
    MethodId "method",
    /// A variable that each region has a copy of.
    GlobalId "global",
    /// A block of shared memory.
    BlockId "block",
    /// A routine as the user wrote it.
    RoutineId "routine",
    /// An assertion as the user wrote it.
    CheckId "check",
    /// A source of values from outside the program.
    InputId "input",
    /// A quantity that a temporal formula observes.
    ProbeId "probe",
    /// A procedure.
    ProcId "proc",
    /// A variable of one procedure.
    Var "v",
    /// A location of one procedure.
    Loc "l",
}
