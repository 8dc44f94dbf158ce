//! The memory that compiled code can reach: pages of granules, found through a table.

#![allow(unsafe_code)]

use std::sync::Arc;

/// The bytes of the program's that a page holds at most. A page starts at a multiple of this.
pub const PAGE: u64 = 4096;
pub const GRANULE: u64 = 8;

/// The latest accesses to a granule: which of its bytes they touched and wrote, and the number of a
/// *node* that says by whom.
///
/// Nodes from the *watermark* on are those of the running thread since it last released. It may
/// repeat an access of such a node unchecked.
///
/// From the lowest bit up: a bit for each byte that is untouched, eight ones, a bit for each that is
/// unwritten, eight ones, the node, and a bit for atomic accesses. An access that sticks out of the
/// granule meets the ones, and as an `i32` the node of atomic accesses is below any watermark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Shadow(u64);

impl Shadow {
    pub const NONE: Shadow = Shadow::new(0, false, 0, 0);
    /// The offsets of its parts in memory, on the machines that code is compiled for.
    pub(crate) const UNTOUCHED: usize = 0;
    pub(crate) const UNWRITTEN: usize = 2;
    pub(crate) const NODE: usize = 4;

    /// The written bytes are among the touched ones.
    #[inline(always)]
    pub const fn new(node: u32, is_atomic: bool, touched: u8, written: u8) -> Shadow {
        let missing = !(touched as u32 | (written as u32) << 16);
        Shadow((is_atomic as u64) << 63 | (node as u64) << 32 | missing as u64)
    }

    /// An access of the bytes, without a node.
    #[inline(always)]
    pub fn of_access(bytes: u8, is_write: bool, is_atomic: bool) -> Shadow {
        Shadow::new(0, is_atomic, bytes, if is_write { bytes } else { 0 })
    }

    #[inline(always)]
    pub fn node(self) -> u32 {
        (self.0 >> 32) as u32 & !(1 << 31)
    }

    #[inline(always)]
    pub fn with_node(self, node: u32) -> Shadow {
        Shadow(self.0 & (1 << 63 | u64::from(u32::MAX)) | u64::from(node) << 32)
    }

    /// With the bytes of another's accesses too.
    #[inline(always)]
    pub fn with_bytes_of(self, other: Shadow) -> Shadow {
        Shadow(self.0 & (other.0 | !u64::from(u32::MAX)))
    }

    #[inline(always)]
    pub fn is_atomic(self) -> bool {
        (self.0 as i64) < 0
    }

    #[inline(always)]
    pub fn touched(self) -> u8 {
        !self.0 as u8
    }

    #[inline(always)]
    pub fn written(self) -> u8 {
        !(self.0 >> 16) as u8
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// Whether a plain access needs no check. Compiled code asks the same.
    #[inline(always)]
    pub fn covers(self, access: Shadow, watermark: u32) -> bool {
        (self.0 >> 32) as i32 >= watermark as i32 && self.with_bytes_of(access) == self
    }
}

/// An access of up to 8 bytes that starts in `bytes` ends within the granule.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Granule {
    pub bytes: [u8; GRANULE as usize],
    pub shadow: Shadow,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PageInfo {
    /// The index of its block's first page.
    pub block: u32,
    /// In bytes.
    pub len: u16,
    pub is_read_only: bool,
}

/// If `limit` is not 0, then `base` is a multiple of [`PAGE`], and `granules` points to the page's
/// [`Storage::Owned`], which has at least `limit` bytes of the program's.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Entry {
    pub base: u64,
    pub limit: u64,
    pub granules: *mut Granule,
    pub info: PageInfo,
}

impl Entry {
    const UNMAPPED: Entry = Entry {
        base: 1,
        limit: 0,
        granules: std::ptr::null_mut(),
        info: PageInfo {
            block: 0,
            len: 0,
            is_read_only: false,
        },
    };
}

#[derive(Clone)]
enum Storage {
    /// Empty until the page is first touched.
    Owned(Vec<Granule>),
    Shared(Arc<Vec<Granule>>),
}

/// Finds an address's page by the bits above those of [`PAGE`], as far as the table's length goes.
pub struct PageTable {
    /// As many as a power of two.
    pub(crate) entries: Vec<Entry>,
    storage: Vec<Storage>,
    granule_count: usize,
}

// SAFETY: the pointers lead into `storage`, and are used only through `&mut self`.
unsafe impl Send for PageTable {}
// SAFETY: as above.
unsafe impl Sync for PageTable {}

impl Default for PageTable {
    fn default() -> PageTable {
        PageTable {
            entries: vec![Entry::UNMAPPED],
            storage: Vec::new(),
            granule_count: 0,
        }
    }
}

/// Copies the pages that have been touched since [`PageTable::share`].
impl Clone for PageTable {
    fn clone(&self) -> PageTable {
        PageTable {
            entries: self
                .entries
                .iter()
                .map(|&it| Entry { limit: 0, ..it })
                .collect(),
            storage: self.storage.clone(),
            granule_count: self.granule_count,
        }
    }
}

impl PageTable {
    /// Makes clones share the pages with this table, until either touches one.
    pub fn share(&mut self) {
        for (entry, storage) in self.entries.iter_mut().zip(&mut self.storage) {
            entry.limit = 0;
            if let Storage::Owned(granules) = storage
                && !granules.is_empty()
            {
                *storage = Storage::Shared(Arc::new(std::mem::take(granules)));
            }
        }
    }

    pub fn page_count(&self) -> usize {
        self.storage.len()
    }

    /// Of the pages that have been touched.
    pub fn granule_count(&self) -> usize {
        self.granule_count
    }

    #[inline]
    fn index(&self, address: u64) -> usize {
        (address / PAGE) as usize & (self.entries.len() - 1)
    }

    /// Makes the table long enough for a page to have this index.
    pub fn reserve(&mut self, index: usize) {
        if index >= self.storage.len() {
            self.storage.resize(index + 1, Storage::Owned(Vec::new()));
            self.entries
                .resize((index + 1).next_power_of_two(), Entry::UNMAPPED);
        }
    }

    /// Puts a page of zeroes at the address. With a shadow for them, it takes its memory at once.
    #[inline]
    pub fn map(&mut self, base: u64, info: PageInfo, shadow: Option<Shadow>) {
        assert!(base.is_multiple_of(PAGE) && u64::from(info.len) <= PAGE);
        let index = self.index(base);
        self.entries[index] = Entry {
            base,
            info,
            ..Entry::UNMAPPED
        };
        match shadow {
            Some(shadow) => self.zero(index, shadow),
            None => self.storage[index] = Storage::Owned(Vec::new()),
        }
    }

    /// Memory that is kept serves the next page at the same index.
    #[inline]
    pub fn unmap(&mut self, base: u64, keeps_memory: bool) {
        let index = self.index(base);
        self.entries[index] = Entry {
            info: self.entries[index].info,
            ..Entry::UNMAPPED
        };
        let storage = &mut self.storage[index];
        self.granule_count -= storage.granules().len();
        match storage {
            Storage::Owned(granules) if keeps_memory => granules.clear(),
            _ => *storage = Storage::Owned(Vec::new()),
        }
    }

    #[inline]
    fn zero(&mut self, index: usize, shadow: Shadow) {
        let (entry, storage) = (&mut self.entries[index], &mut self.storage[index]);
        let count = u64::from(entry.info.len).div_ceil(GRANULE) as usize;
        let granules = storage.own();
        granules.clear();
        granules.reserve_exact(count);
        let bytes = [0; 8];
        granules.extend(std::iter::repeat_n(Granule { bytes, shadow }, count));
        (entry.granules, entry.limit) = (granules.as_mut_ptr(), entry.info.len.into());
        self.granule_count += count;
    }

    /// The page that the address is in, though it may lie past the page's last byte.
    #[inline]
    pub fn page(&self, address: u64) -> Option<PageInfo> {
        let entry = &self.entries[self.index(address)];
        (entry.base == address / PAGE * PAGE).then_some(entry.info)
    }

    /// The page that was last at the address's index, whatever its base.
    #[inline]
    pub fn last_page_near(&self, address: u64) -> PageInfo {
        self.entries[self.index(address)].info
    }

    /// Those of the mapped page that the address is in. None if it has never been touched.
    #[inline]
    pub fn granules(&self, address: u64) -> &[Granule] {
        self.storage[self.index(address)].granules()
    }

    /// Those of the mapped page that the address is in.
    #[inline]
    pub fn granules_mut(&mut self, address: u64) -> &mut [Granule] {
        let index = self.index(address);
        if self.entries[index].limit == 0 {
            self.open(index);
        }
        let Entry {
            limit, granules, ..
        } = self.entries[index];
        if limit == 0 {
            return &mut [];
        }
        // SAFETY: by the invariant of `Entry`, and `self` stays borrowed.
        unsafe { std::slice::from_raw_parts_mut(granules, limit.div_ceil(GRANULE) as usize) }
    }

    #[cold]
    fn open(&mut self, index: usize) {
        let (entry, granules) = (&mut self.entries[index], self.storage[index].own());
        assert!(entry.base.is_multiple_of(PAGE), "the page is mapped");
        if granules.is_empty() {
            return self.zero(index, Shadow::NONE);
        }
        assert!(granules.len() as u64 * GRANULE >= entry.info.len.into());
        (entry.granules, entry.limit) = (granules.as_mut_ptr(), entry.info.len.into());
    }

    #[inline]
    pub fn for_each_shadow(&mut self, mut visit: impl FnMut(&mut Shadow)) {
        for storage in &mut self.storage {
            storage
                .own()
                .iter_mut()
                .for_each(|it| visit(&mut it.shadow));
        }
    }
}

impl Storage {
    #[inline]
    fn granules(&self) -> &[Granule] {
        match self {
            Storage::Owned(granules) => granules,
            Storage::Shared(granules) => granules,
        }
    }

    #[inline]
    fn own(&mut self) -> &mut Vec<Granule> {
        if let Storage::Shared(shared) = self {
            *self = Storage::Owned(std::mem::take(Arc::make_mut(shared)));
        }
        match self {
            Storage::Owned(granules) => granules,
            Storage::Shared(_) => unreachable!("it has just been copied"),
        }
    }
}
