//! The threads of a search.

use rayon::prelude::*;
use std::sync::OnceLock;

/// A thread pool that starts with the first job big enough to need it.
pub(crate) struct Workers {
    pub count: usize,
    pool: OnceLock<Option<rayon::ThreadPool>>,
}

impl Workers {
    pub fn new(count: usize) -> Workers {
        Workers {
            count: count.max(1),
            pool: OnceLock::new(),
        }
    }

    fn pool(&self, is_big: bool) -> Option<&rayon::ThreadPool> {
        let start = || {
            rayon::ThreadPoolBuilder::new()
                .num_threads(self.count)
                .build()
                .ok()
        };
        (is_big && self.count > 1)
            .then(|| self.pool.get_or_init(start).as_ref())
            .flatten()
    }

    /// The results of `job` on each item and its index, in order.
    pub fn map<T: Send, R: Send>(
        &self,
        items: &mut [T],
        is_big: bool,
        job: impl Fn(usize, &mut T) -> R + Sync + Send,
    ) -> Vec<R> {
        let job = |(index, item)| job(index, item);
        match self.pool(is_big) {
            Some(pool) => pool.install(|| items.par_iter_mut().enumerate().map(job).collect()),
            None => items.iter_mut().enumerate().map(job).collect(),
        }
    }

    /// The result of `job` on the first item for which it has one.
    pub fn find_first<T: Send, R: Send>(
        &self,
        items: &mut [T],
        is_big: bool,
        job: impl Fn(&mut T) -> Option<R> + Sync + Send,
    ) -> Option<R> {
        match self.pool(is_big) {
            Some(pool) => pool.install(|| items.par_iter_mut().find_map_first(job)),
            None => items.iter_mut().find_map(job),
        }
    }
}
