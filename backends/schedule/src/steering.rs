//! What a running actor and its scheduler tell each other.
//!
//! A *step* is an action before which it can matter who moves next: one that synchronises, or an
//! access that has been seen to race. A *site* is a hash of its place in the program.

use crate::lock_order::LockOrder;

const SITES: usize = 1 << 12;
/// An actor that looks so many times in a row without changing anything gives way.
const MAX_POLLS: u32 = 48;

/// A value for each site. Some sites share one.
#[derive(Clone)]
pub(crate) struct BySite<T>(Box<[T; SITES]>);

impl<T: Copy> BySite<T> {
    pub fn all(value: T) -> BySite<T> {
        BySite(Box::new([value; SITES]))
    }

    #[inline]
    pub fn get(&self, site: u32) -> T {
        self.0[site as usize % SITES]
    }

    #[inline]
    pub fn set(&mut self, site: u32, value: T) {
        self.0[site as usize % SITES] = value;
    }
}

/// What runs have shown, and later ones are steered by.
#[derive(Clone)]
pub(crate) struct Lessons {
    pub racy: BySite<bool>,
    pub lock_order: LockOrder,
}

impl Default for Lessons {
    fn default() -> Lessons {
        Lessons {
            racy: BySite::all(false),
            lock_order: LockOrder::default(),
        }
    }
}

#[derive(Clone)]
pub struct Steering {
    pub random: fastrand::Rng,
    /// The virtual nanoseconds from the start of the run to that of the turn.
    pub now: i64,
    /// See [`Steering::is_odd`].
    pub(crate) oddity: u8,
    pub(crate) steps_left: u64,
    /// How many more times each site is paused at.
    pub(crate) pauses: BySite<u8>,
    pub(crate) pauses_at_wake: bool,
    pub(crate) is_interrupted: bool,
    pub(crate) polls: u32,
    /// Where the last pause was.
    pub(crate) site: u32,
    pub(crate) lessons: Lessons,
}

/// Pauses nowhere.
impl Default for Steering {
    fn default() -> Steering {
        Steering {
            random: fastrand::Rng::with_seed(0),
            now: 0,
            oddity: 0,
            steps_left: u64::MAX,
            pauses: BySite::all(0),
            pauses_at_wake: false,
            is_interrupted: false,
            polls: 0,
            site: 0,
            lessons: Lessons::default(),
        }
    }
}

impl Steering {
    /// Whether the turn ends before this step. To ask again gives the same answer.
    #[inline]
    pub fn pauses_at(&mut self, site: u32) -> bool {
        self.site = site;
        self.steps_left == 0 || self.is_interrupted || self.pauses.get(site) > 0
    }

    #[inline]
    pub fn note_step(&mut self) {
        self.steps_left = self.steps_left.saturating_sub(1);
    }

    #[inline]
    pub fn note_wake(&mut self) {
        self.is_interrupted |= self.pauses_at_wake;
    }

    /// The actor has looked at something that others can change.
    #[inline]
    pub fn note_poll(&mut self) {
        self.polls = self.polls.saturating_add(1);
        self.is_interrupted |= self.is_spinning();
    }

    /// The actor has changed something.
    #[inline]
    pub fn note_progress(&mut self) {
        self.polls = 0;
    }

    /// Whether it is time that the actor shows some progress.
    #[inline]
    pub fn may_be_spinning(&self) -> bool {
        self.polls >= MAX_POLLS / 2
    }

    #[inline]
    pub(crate) fn is_spinning(&self) -> bool {
        self.polls >= MAX_POLLS
    }

    /// An access has raced, where races are no violations. From now on it is a step.
    pub fn note_race(&mut self, site: u32) {
        self.lessons.racy.set(site, true);
    }

    #[inline]
    pub fn is_racy(&self, site: u32) -> bool {
        self.lessons.racy.get(site)
    }

    /// At this site an actor takes one lock while it holds another.
    pub fn note_nested_lock(&mut self, held: u64, taken: u64, site: u32) {
        self.lessons.lock_order.add(held, taken, site);
    }

    /// Whether to take a way that is allowed and unusual, such as a spurious wake-up. In a plain
    /// run, never.
    pub fn is_odd(&mut self) -> bool {
        self.oddity > 0 && self.random.u8(..) < self.oddity
    }
}
