//! The state inequation `initial + C x >= goal` with `x >= 0`, by the dual simplex method.
//!
//! Only the goal changes between questions, so each starts from the basis of the last. The rows of
//! the inverse basis are kept as sparse integer vectors, each up to a positive factor. A row that
//! shows infeasibility is then an exact linear invariant. Floating point only chooses the pivots.

use crate::evidence::Bound;
use crate::reduce::Core;
use crate::work_counter::WorkCounter;
use foldhash::HashSet;
use num_integer::Integer;
use scoopc_ir::net::{Count, MAX_COUNT, Marking, OMEGA, Place};
use scoopc_search::Limit;

/// Entries in ascending order of their indices.
type Sparse = Vec<(u32, i64)>;

/// The inverse basis starts afresh when it has more entries than this.
const MAX_ENTRIES: usize = 8_000_000;

pub enum Answer {
    Feasible,
    /// The goal breaks this invariant.
    Refuted(Bound),
    /// The turn is over. Asking again resumes.
    Paused,
    /// The numbers or the pivots have become too many.
    Abandoned,
}

struct Row {
    entries: Sparse,
    /// The value of its basic variable.
    value: i64,
    squared_norm: f64,
    basic: u32,
}

/// The columns are a slack for each place, and then the negated effects of firings.
pub struct Simplex {
    initial: Marking,
    columns: Vec<Sparse>,
    /// The same matrix by places.
    by_place: Vec<Sparse>,
    /// The transition that each column of a firing stands for, unless it is part of a transfer.
    origins: Vec<Option<u32>>,
    goal: Marking,
    rows: Vec<Row>,
    entry_count: usize,
    /// For each place, the rows that may have it, perhaps with repeats.
    rows_with: Vec<Vec<u32>>,
    /// They include all rows with a negative value.
    suspects: Vec<u32>,
    reduced_costs: Vec<f64>,
    pivots: usize,
    sums: Sums,
    /// The last reading of `rows_with` that met each row.
    stamps: Vec<u64>,
    readings: u64,
    work: u64,
}

/// Adds up a sparse vector.
struct Sums {
    values: Vec<i64>,
    touched: Vec<u32>,
}

impl Sums {
    fn add(&mut self, index: u32, a: i64, b: i64) -> Option<()> {
        let sum = &mut self.values[index as usize];
        if *sum == 0 {
            self.touched.push(index);
        }
        *sum = sum.checked_add(a.checked_mul(b)?)?;
        Some(())
    }

    /// In no order.
    fn drain(&mut self) -> Sparse {
        let sums = self.touched.drain(..);
        let sums = sums.map(|index| (index, std::mem::take(&mut self.values[index as usize])));
        sums.filter(|&(_, sum)| sum != 0).collect()
    }
}

impl Simplex {
    /// A transfer counts as a free move of single tokens, and unbounded places as no constraint.
    pub fn new(core: &Core) -> Simplex {
        let places = core.place_count;
        let mut columns: Vec<Sparse> = (0..places as u32).map(|place| vec![(place, 1)]).collect();
        let (mut origins, mut known) = (vec![None; places], HashSet::default());
        let mut add = |pre: &Marking, post: &Marking, origin: Option<u32>| {
            let touched = pre
                .places()
                .chain(post.places().filter(|&p| pre.get(p) == 0));
            let bounded = touched.filter(|&place| core.initial.get(place) != OMEGA);
            let loss = |place| i64::from(pre.get(place)) - i64::from(post.get(place));
            let mut column: Sparse = bounded.map(|place| (place.0, loss(place))).collect();
            column.retain(|&(_, loss)| loss != 0);
            column.sort_unstable();
            if column.iter().any(|&(_, loss)| loss < 0) && known.insert(column.clone()) {
                columns.push(column);
                origins.push(origin);
            }
        };
        let token = |place| Marking::from_iter([(place, 1)]);
        let mut routes = HashSet::default();
        for (transition, index) in core.transitions.iter().zip(0..) {
            add(&transition.pre, &transition.post, Some(index));
            for (from, to) in transition.routes().filter(|&route| routes.insert(route)) {
                add(&token(from), &token(to), None);
            }
        }
        let mut by_place = vec![Sparse::new(); places];
        for (column, index) in columns.iter().zip(0..) {
            for &(place, n) in column.iter() {
                by_place[place as usize].push((index, n));
            }
        }
        let mut simplex = Simplex {
            initial: core.initial.clone(),
            sums: Sums {
                values: vec![0; columns.len()],
                touched: Vec::new(),
            },
            work: 40 * core.transitions.len() as u64,
            columns,
            by_place,
            origins,
            goal: Marking::default(),
            rows: Vec::new(),
            entry_count: 0,
            rows_with: Vec::new(),
            suspects: Vec::new(),
            reduced_costs: Vec::new(),
            pivots: 0,
            stamps: vec![0; places],
            readings: 0,
        };
        simplex.reset();
        simplex
    }

    fn reset(&mut self) {
        let places = self.by_place.len() as u32;
        let slack = |place| Row {
            entries: vec![(place, 1)],
            value: self.initial.get(Place(place)).into(),
            squared_norm: 1.0,
            basic: place,
        };
        self.rows = (0..places).map(slack).collect();
        self.rows_with = (0..places).map(|row| vec![row]).collect();
        // Every firing costs about 1. Small differences keep the method from cycling.
        let cost = |column: u32| 1.0 + f64::from(column.wrapping_mul(0x9e37_79b9)) / 1e12;
        let costs = (0..self.columns.len() as u32).map(|c| if c < places { 0.0 } else { cost(c) });
        self.reduced_costs = costs.collect();
        (self.goal, self.entry_count) = (Marking::default(), places as usize);
        self.suspects.clear();
        self.sums.drain();
        self.work += 20 * u64::from(places);
    }

    pub fn solve(
        &mut self,
        goal: &Marking,
        work_counter: &mut WorkCounter,
    ) -> Result<Answer, Limit> {
        let mut progress = self.aim_at(goal).map(|()| None);
        loop {
            work_counter.spend(std::mem::take(&mut self.work))?;
            match progress {
                Some(Some(answer)) => return Ok(answer),
                Some(None) => {}
                None => {
                    self.reset();
                    return Ok(Answer::Abandoned);
                }
            }
            progress = self.step();
            if matches!(progress, Some(None)) && work_counter.is_turn_over() {
                progress = Some(Some(Answer::Paused));
            }
        }
    }

    /// A lower bound on the firings that cover a marking. It is the optimum for the last feasible
    /// goal.
    pub fn distance(&self, marking: &Marking) -> f64 {
        let worth = |marking: &Marking| -> f64 {
            let terms = marking.iter();
            terms
                .map(|(p, n)| self.reduced_costs[p.index()] * f64::from(n))
                .sum()
        };
        worth(marking) - worth(&self.initial)
    }

    /// The places that are marked in the last solution.
    pub fn marked(&self) -> impl Iterator<Item = Place> + '_ {
        let is_slack = |row: &&Row| row.value > 0 && (row.basic as usize) < self.by_place.len();
        let slacks = self.rows.iter().filter(is_slack);
        slacks.map(|row| Place(row.basic)).chain(self.goal.places())
    }

    /// The transitions that fire in the last solution, and how often, rounded up.
    pub fn firings(&self) -> Vec<(usize, Count)> {
        let firing = |row: &Row| {
            let transition = self.origins[row.basic as usize].filter(|_| row.value > 0)?;
            let terms = self.columns[row.basic as usize]
                .iter()
                .filter_map(|&(place, n)| {
                    let index = row
                        .entries
                        .binary_search_by_key(&place, |&(index, _)| index);
                    Some(row.entries[index.ok()?].1 as f64 * n as f64)
                });
            let count = row.value as f64 / terms.sum::<f64>();
            Some((transition as usize, count.ceil() as Count))
        };
        self.rows.iter().filter_map(firing).collect()
    }

    /// The product of the inverse basis with a vector over the places.
    fn times(&mut self, vector: &[(u32, i64)]) -> Option<Sparse> {
        for &(place, factor) in vector {
            self.readings += 1;
            let mut fits = Some(());
            self.work += 6 * self.rows_with[place as usize].len() as u64;
            self.rows_with[place as usize].retain(|&row| {
                let entries = &self.rows[row as usize].entries;
                let stamp = std::mem::replace(&mut self.stamps[row as usize], self.readings);
                let found = entries
                    .binary_search_by_key(&place, |&(index, _)| index)
                    .ok();
                let found = found.filter(|_| stamp != self.readings);
                if let Some(index) = found {
                    fits = fits.and(self.sums.add(row, entries[index].1, factor));
                }
                found.is_some()
            });
            fits?;
        }
        Some(self.sums.drain())
    }

    fn aim_at(&mut self, goal: &Marking) -> Option<()> {
        if *goal == self.goal {
            return Some(());
        }
        let old = std::mem::replace(&mut self.goal, goal.clone());
        let touched = old
            .places()
            .chain(goal.places().filter(|&p| old.get(p) == 0));
        let change = touched.map(|p| (p.0, i64::from(old.get(p)) - i64::from(goal.get(p))));
        let change: Sparse = change.filter(|&(_, by)| by != 0).collect();
        for (index, by) in self.times(&change)? {
            let row = &mut self.rows[index as usize];
            row.value = row.value.checked_add(by)?;
            self.suspects.push(index);
        }
        self.pivots = 0;
        Some(())
    }

    /// One pivot, unless there is an answer. None to start afresh.
    fn step(&mut self) -> Option<Option<Answer>> {
        self.work += 20 + 2 * self.suspects.len() as u64;
        self.suspects
            .retain(|&row| self.rows[row as usize].value < 0);
        self.suspects.sort_unstable();
        self.suspects.dedup();
        let steepness = |&row: &u32| {
            let row = &self.rows[row as usize];
            (row.value as f64).powi(2) / row.squared_norm
        };
        let suspects = self.suspects.iter().copied();
        let Some(leaving) = suspects.max_by(|a, b| steepness(a).total_cmp(&steepness(b))) else {
            return Some(Some(Answer::Feasible));
        };
        for &(place, weight) in &self.rows[leaving as usize].entries {
            let columns = &self.by_place[place as usize];
            self.work += 2 + columns.len() as u64;
            columns
                .iter()
                .try_for_each(|&(column, n)| self.sums.add(column, weight, n))?;
        }
        let tableau_row = self.sums.drain();
        let ratios = tableau_row.iter().filter(|&&(_, n)| n < 0);
        let ratios = ratios.map(|&(c, n)| (self.reduced_costs[c as usize] / -(n as f64), c));
        let Some((ratio, entering)) = ratios.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Some(Some(Answer::Refuted(self.bound(leaving)?)));
        };
        for &(column, n) in &tableau_row {
            let cost = &mut self.reduced_costs[column as usize];
            *cost = (*cost + ratio * n as f64).max(0.0);
        }
        self.reduced_costs[entering as usize] = 0.0;
        self.pivot(leaving, entering)?;
        self.pivots += 1;
        (self.pivots < 1000 + 20 * self.rows.len() && self.entry_count < MAX_ENTRIES)
            .then_some(None)
    }

    fn bound(&self, row: u32) -> Option<Bound> {
        let weights = self.rows[row as usize]
            .entries
            .iter()
            .map(|&(place, weight)| {
                let is_bounded = self.initial.get(Place(place)) != OMEGA;
                let weight = Count::try_from(weight).ok().filter(|_| is_bounded);
                Some((Place(place), weight?))
            });
        let mut bound = Bound {
            weights: weights.collect::<Option<_>>()?,
            limit: 0,
        };
        bound.limit = bound.weigh(&self.initial).try_into().ok()?;
        Some(bound)
    }

    fn pivot(&mut self, leaving: u32, entering: u32) -> Option<()> {
        let column = self.times(&self.columns[entering as usize].clone())?;
        let scale = column
            .iter()
            .find(|&&(index, _)| index == leaving)?
            .1
            .checked_neg()?;
        let mut pivot = std::mem::take(&mut self.rows[leaving as usize].entries);
        let value = self.rows[leaving as usize].value;
        let mut spare = Sparse::new();
        for &(index, factor) in column.iter().filter(|&&(index, _)| index != leaving) {
            let common = scale.gcd(&factor);
            let (scale, factor) = (scale / common, factor / common);
            if scale.max(factor.checked_abs()?) > MAX_COUNT.into() {
                return None;
            }
            let row = &mut self.rows[index as usize];
            let is_new = |place: u32| self.rows_with[place as usize].push(index);
            combine((scale, &row.entries), (factor, &pivot), &mut spare, is_new);
            self.work += 10 + (row.entries.len() + pivot.len()) as u64;
            self.entry_count = self.entry_count + spare.len() - row.entries.len();
            row.entries.clone_from(&spare);
            row.value = (row.value.checked_mul(scale)?).checked_add(value.checked_mul(factor)?)?;
            row.normalise()?;
            if row.value < 0 {
                self.suspects.push(index);
            }
        }
        for entry in pivot.iter_mut() {
            entry.1 = -entry.1;
        }
        let row = &mut self.rows[leaving as usize];
        (row.entries, row.value, row.basic) = (pivot, value.checked_neg()?, entering);
        Some(())
    }
}

impl Row {
    /// None if its entries stay too large to be combined safely.
    fn normalise(&mut self) -> Option<()> {
        let mut divisor = 0;
        for &(_, n) in &self.entries {
            divisor = n.gcd(&divisor);
            if divisor == 1 {
                break;
            }
        }
        if divisor > 1 {
            for entry in self.entries.iter_mut() {
                entry.1 /= divisor;
            }
            self.value /= divisor;
        }
        self.squared_norm = self
            .entries
            .iter()
            .map(|&(_, value)| (value as f64).powi(2))
            .sum();
        (self.squared_norm < 1e18).then_some(())
    }
}

/// Writes `a * left + b * right`, and reports the indices that only `right` has.
fn combine(
    (a, left): (i64, &Sparse),
    (b, right): (i64, &Sparse),
    sum: &mut Sparse,
    mut is_new: impl FnMut(u32),
) {
    sum.clear();
    let mut left = left.iter().peekable();
    for &(index, n) in right {
        while let Some(&(earlier, m)) = left.next_if(|&&(other, _)| other < index) {
            sum.push((earlier, a * m));
        }
        let own = left.next_if(|&&(other, _)| other == index);
        if own.is_none() {
            is_new(index);
        }
        match own.map_or(0, |&(_, value)| a * value) + b * n {
            0 => {}
            total => sum.push((index, total)),
        }
    }
    sum.extend(left.map(|&(index, m)| (index, a * m)));
}
