//! The calls from compiled code back to the machine.

#![allow(unsafe_code)]

use crate::pages::Entry;
use crate::{GRANULE, PAGE, PageTable, Shadow, Site};
use scoopc_ir::{Action, Op, Type};

/// A plain read or write.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub size: u8,
    pub is_write: bool,
    /// Whether the code keeps the place of the bytes for later accesses.
    pub is_kept: bool,
    pub site: Site,
}

impl Access {
    pub(crate) fn packed(self) -> u64 {
        let flags = u64::from(self.is_kept) << 1 | u64::from(self.is_write);
        u64::from(self.site.0) << 32 | flags << 8 | u64::from(self.size)
    }

    #[inline(always)]
    fn unpacked(bits: u64) -> Access {
        Access {
            size: bits as u8,
            is_write: bits >> 8 & 1 == 1,
            is_kept: bits >> 9 & 1 == 1,
            site: Site((bits >> 32) as u32),
        }
    }
}

/// An action that compiled code leaves to the machine.
pub struct Operation {
    pub action: Action,
    /// See [`crate::Image::accessed_type`].
    pub ty: Type,
    pub site: Site,
    pub is_step: bool,
}

/// The machine, as compiled code sees it. If a call fails, the interpreter takes that edge again.
pub trait Runtime {
    fn pages(&mut self) -> &mut PageTable;

    /// See [`crate::Shadow`].
    fn watermark(&self) -> u32;

    /// The quick way with a valid access that the shadow does not cover: gives the shadow with it.
    /// It leaves the pages and the watermark alone.
    fn extend(&mut self, shadow: Shadow, access: Shadow) -> Option<Shadow>;

    /// Checks and records any other access within one granule. It neither unmaps nor shares a page,
    /// since compiled code keeps pointers into them.
    fn admit(&mut self, address: u64, access: Access) -> bool;

    /// Makes an access that lies across two granules, and likewise leaves the pages alone. Takes the
    /// bytes to write, and gives those read, the first one lowest.
    fn access_across(&mut self, address: u64, access: Access, bytes: u64) -> Option<u64>;

    /// Takes the action with these values of its operands, and gives its result. The operand of an
    /// output is the code of a character.
    fn perform(&mut self, operation: &Operation, operands: [u64; 3]) -> Option<u64>;
}

/// What compiled code knows of the run.
#[repr(C)]
pub(crate) struct Context {
    pub entries: *const Entry,
    /// One less than the number of entries.
    pub mask: u64,
    pub watermark: u32,
    /// The edges that may still be taken.
    pub fuel: i64,
    pub slots: *mut u64,
    /// Compiled code uses no slot from this one on.
    pub slots_end: *const u64,
    /// That of the last operation, or the bytes of an access that lies across two granules.
    pub result: u64,
    pub admit: unsafe extern "C" fn(*mut Context, u64, u64) -> *mut u8,
    pub perform: unsafe extern "C" fn(*mut Context, *const Operation, u64, u64, u64) -> u8,
    runtime: *mut (),
}

impl Context {
    pub fn new<R: Runtime>(runtime: &mut R, slots: &mut [u64], fuel: i64) -> Context {
        let slots = slots.as_mut_ptr_range();
        let mut context = Context {
            entries: std::ptr::null(),
            mask: 0,
            watermark: 0,
            fuel,
            slots: slots.start,
            slots_end: slots.end,
            result: 0,
            admit: admit::<R>,
            perform: perform::<R>,
            runtime: std::ptr::null_mut(),
        };
        context.refresh(runtime);
        context.runtime = std::ptr::from_mut(runtime).cast();
        context
    }

    #[inline]
    fn refresh(&mut self, runtime: &mut impl Runtime) {
        self.watermark = runtime.watermark();
        let entries = &runtime.pages().entries;
        (self.entries, self.mask) = (entries.as_ptr(), entries.len() as u64 - 1);
    }
}

/// Gives the place of the bytes, or null.
///
/// # Safety
/// The context was made for an `R` that is still borrowed.
unsafe extern "C" fn admit<R: Runtime>(
    context: *mut Context,
    address: u64,
    packed: u64,
) -> *mut u8 {
    let (access, offset) = (Access::unpacked(packed), address % PAGE);
    let bytes = ((1_u32 << access.size) - 1) << (address % GRANULE);
    // SAFETY: compiled code waits for this call, and so nothing else uses the context or the runtime.
    // The entry is within the table, and the granule within its limit.
    unsafe {
        let entry = &*(*context)
            .entries
            .add(((address / PAGE) & (*context).mask) as usize);
        if entry.base == address - offset
            && offset + u64::from(access.size) <= entry.limit
            && !(access.is_write && entry.info.is_read_only)
            && let Ok(bytes) = u8::try_from(bytes)
        {
            let granule = entry.granules.add((offset / GRANULE) as usize);
            let (runtime, own) = (
                &mut *(*context).runtime.cast::<R>(),
                Shadow::of_access(bytes, access.is_write, false),
            );
            if let Some(shadow) = runtime.extend((*granule).shadow, own) {
                (*granule).shadow = shadow;
                return granule.cast::<u8>().add((address % GRANULE) as usize);
            }
        }
        admit_slowly(
            &mut *context,
            &mut *(*context).runtime.cast::<R>(),
            address,
            packed,
        )
    }
}

#[cold]
fn admit_slowly(
    context: &mut Context,
    runtime: &mut impl Runtime,
    address: u64,
    access: u64,
) -> *mut u8 {
    let (access, start) = (Access::unpacked(access), address % GRANULE);
    if start + u64::from(access.size) > GRANULE {
        if access.is_kept {
            return std::ptr::null_mut();
        }
        let bytes = runtime.access_across(address, access, context.result);
        context.refresh(runtime);
        context.result = bytes.unwrap_or(0);
        return bytes.map_or(std::ptr::null_mut(), |_| (&raw mut context.result).cast());
    }
    let is_admitted = runtime.admit(address, access);
    context.refresh(runtime);
    if !is_admitted {
        return std::ptr::null_mut();
    }
    let granule = &mut runtime.pages().granules_mut(address)[(address % PAGE / GRANULE) as usize];
    granule.bytes[start as usize..].as_mut_ptr()
}

/// Gives 0 if the action was not taken.
///
/// # Safety
/// As for [`admit`], and the operation is alive.
unsafe extern "C" fn perform<R: Runtime>(
    context: *mut Context,
    operation: *const Operation,
    a: u64,
    b: u64,
    c: u64,
) -> u8 {
    // SAFETY: as in `admit`. A unit keeps its operations for as long as its code.
    let (context, runtime, operation) = unsafe {
        (
            &mut *context,
            &mut *(*context).runtime.cast::<R>(),
            &*operation,
        )
    };
    let result = runtime.perform(operation, [a, b, c]);
    context.refresh(runtime);
    context.result = result.unwrap_or(0);
    result.is_some().into()
}

/// The operators on reals that the processor lacks.
pub(crate) const FUNCTIONS: [Op; 8] = [
    Op::Pow,
    Op::Exp,
    Op::Log,
    Op::Sin,
    Op::Cos,
    Op::Asin,
    Op::Acos,
    Op::Atan,
];

/// Applies one of [`FUNCTIONS`].
pub(crate) extern "C" fn apply(index: u64, a: f64, b: f64) -> f64 {
    let bits = FUNCTIONS[index as usize].on_bits(Type::F64, a.to_bits(), b.to_bits());
    f64::from_bits(bits)
}
