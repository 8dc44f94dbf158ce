//! MIST's `.spec` files.

use crate::Result;
use crate::constraints::{Bounds, NO_MARKING};
use crate::scanner::Scanner;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use scoopc_ir::net::{
    Count, Initial, MAX_COUNT, Marking, Net, OMEGA, Place, Places, Target, Transfer, Transition,
    for_each_split,
};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

/// The most transitions that one rule may stand for.
const MAX_CASES: usize = 1024;

/// `place' = sum + constant`
struct Update {
    place: Place,
    sum: Vec<Place>,
    constant: i64,
}

impl Update {
    fn is_reset(&self) -> bool {
        self.sum.is_empty() && self.constant == 0
    }

    fn value(&self, marking: &Marking) -> i64 {
        let terms = self.sum.iter().map(|&place| i64::from(marking.get(place)));
        terms.sum::<i64>() + self.constant
    }
}

struct Reader<'t> {
    scanner: Scanner<'t>,
    variables: IndexSet<&'t str, RandomState>,
}

pub fn read(text: &str) -> Result<Net> {
    let mut reader = Reader {
        scanner: Scanner::new(text, false),
        variables: IndexSet::default(),
    };
    reader.declarations()?;
    let mut transitions = Vec::new();
    let mut rules = 0;
    while !reader.scanner.eat_word("init") {
        rules += 1;
        reader.rule(rules, &mut transitions)?;
    }
    let places = Places::Named(reader.variables.iter().map(|&v| v.to_owned()).collect());
    let initial = reader.initial(&places)?;
    let mut targets = Vec::new();
    // Invariants are only hints, and may be false. Their syntax is checked, and no more.
    while !reader.scanner.is_done() && !reader.scanner.eat_word("invariants") {
        targets.push(reader.conjunction()?.into_target());
    }
    while !reader.scanner.is_done() {
        reader.conjunction()?;
    }
    Ok(Net {
        places,
        transitions,
        initial,
        targets,
        notes: Default::default(),
    })
}

impl Reader<'_> {
    fn declarations(&mut self) -> Result<()> {
        if !self.scanner.eat_word("vars") {
            return Err(self.scanner.expected("`vars`"));
        }
        while !self.scanner.eat_word("rules") {
            let start = self.scanner.position();
            if self.scanner.at_digit() || self.scanner.peek_word().is_empty() {
                return Err(self.scanner.expected("a variable or `rules`"));
            }
            if !self.variables.insert(self.scanner.word()) {
                return Err(self
                    .scanner
                    .error_since(start, "this variable is declared twice"));
            }
        }
        Ok(())
    }

    fn initial(&mut self, places: &Places) -> Result<Initial> {
        let start = self.scanner.position();
        let bounds = match self.scanner.peek_word() {
            "target" => Bounds::default(),
            _ => self.conjunction()?,
        };
        let any = Initial {
            least: Marking::default(),
            most: places.iter().map(|place| (place, OMEGA)).collect(),
        };
        let initial = bounds.into_initial(any);
        let initial = initial.ok_or_else(|| self.scanner.error_since(start, NO_MARKING))?;
        if !self.scanner.eat_word("target") && !self.scanner.is_done() {
            return Err(self.scanner.expected("`,` or `target`"));
        }
        Ok(initial)
    }

    fn variable(&mut self) -> Result<Place> {
        let start = self.scanner.position();
        match self.scanner.word() {
            "" => Err(self.scanner.expected("a variable")),
            name => self
                .variables
                .get_index_of(name)
                .map(Place::new)
                .ok_or_else(|| {
                    self.scanner
                        .error_since(start, format!("`{name}` is not declared in `vars`"))
                }),
        }
    }

    fn conjunction(&mut self) -> Result<Bounds> {
        let mut bounds = Bounds::default();
        loop {
            if !self.scanner.eat_word("true") {
                bounds.read(self.variable()?, &mut self.scanner)?;
            }
            if !self.scanner.eat(",") {
                return Ok(bounds);
            }
        }
    }

    fn update(&mut self) -> Result<Update> {
        let place = self.variable()?;
        self.scanner.expect("'")?;
        self.scanner.expect("=")?;
        let (mut sum, mut constant) = (Vec::new(), 0);
        loop {
            if self.scanner.at_digit() {
                constant += i64::from(self.scanner.number()?)
            } else {
                sum.push(self.variable()?)
            }
            while !self.scanner.rest().starts_with("->") && self.scanner.eat("-") {
                constant -= i64::from(self.scanner.number()?);
            }
            if !self.scanner.eat("+") {
                return Ok(Update {
                    place,
                    sum,
                    constant,
                });
            }
        }
    }

    fn rule(&mut self, number: usize, transitions: &mut Vec<Transition>) -> Result<()> {
        let (start, line) = (self.scanner.position(), self.scanner.line);
        let Target { at_least, at_most } = self.conjunction()?.into_target();
        self.scanner.expect("->")?;
        let mut updates = Vec::new();
        while !self.scanner.eat(";") {
            if !updates.is_empty() && !self.scanner.eat(",") {
                return Err(self.scanner.expected("`,` or `;`"));
            }
            updates.push(self.update()?);
        }
        let fault = |message: String| self.scanner.error_since(start, message);
        let transfers = self.transfers(&mut updates).map_err(fault)?;
        updates.sort_by_key(|update| update.place);
        let too_large = || fault("this rule needs or gives too many tokens".to_owned());
        for pre in least_markings(at_least, &updates).ok_or_else(too_large)? {
            let is_updated = |place| updates.binary_search_by_key(&place, |u| u.place).is_ok();
            let kept = pre
                .iter()
                .filter(|&(place, _)| !is_updated(place))
                .map(Some);
            let set = updates
                .iter()
                .map(|u| Some((u.place, u.value(&pre).try_into().ok()?)));
            let post: Marking = kept
                .chain(set)
                .collect::<Option<_>>()
                .ok_or_else(too_large)?;
            if pre.iter().chain(post.iter()).any(|(_, n)| n > MAX_COUNT) {
                return Err(too_large());
            }
            transitions.push(Transition {
                transfers: transfers.clone(),
                at_most: at_most.clone(),
                name: (transitions.len() + 1 != number).then(|| format!("rule {number}").into()),
                line,
                ..Transition::plain(pre, post)
            });
        }
        Ok(())
    }

    /// Where the old value of each updated variable goes.
    fn transfers(&self, updates: &mut Vec<Update>) -> std::result::Result<Vec<Transfer>, String> {
        let name = |place: Place| self.variables[place.index()];
        updates.sort_by_key(|update| (update.place, update.is_reset()));
        // To MIST, `x' = 0` only remarks on a transfer, so it yields to another update of `x`.
        updates.dedup_by(|later, kept| later.place == kept.place && later.is_reset());
        if let Some(pair) = updates.windows(2).find(|u| u[0].place == u[1].place) {
            return Err(format!("this rule updates `{}` twice", name(pair[0].place)));
        }
        if updates.iter().all(|update| update.sum == [update.place]) {
            return Ok(Vec::new());
        }
        let mut goes_to: BTreeMap<_, _> = updates.iter().map(|u| (u.place, None)).collect();
        // A variable in another's sum is emptied, whether or not the rule says so.
        let terms: Vec<Place> = updates.iter().flat_map(|u| u.sum.clone()).collect();
        for place in terms {
            if goes_to.insert(place, None).is_none() {
                let (sum, constant) = (Vec::new(), 0);
                updates.push(Update {
                    place,
                    sum,
                    constant,
                });
            }
        }
        for update in updates.iter() {
            for &term in &update.sum {
                let Some(destination @ None) = goes_to.get_mut(&term) else {
                    let name = name(term);
                    return Err(format!(
                        "this rule counts `{name}` twice, but tokens cannot be copied"
                    ));
                };
                *destination = Some(update.place);
            }
        }
        let moved = goes_to.into_iter().filter(|&(from, to)| to != Some(from));
        let transfers = moved.map(|(source, to)| Transfer {
            source,
            destinations: to.into_iter().collect(),
        });
        Ok(transfers.collect())
    }
}

/// The least markings that meet a guard and make no variable negative. A sum of variables can
/// make up for a subtraction in several ways.
fn least_markings(guard: Marking, updates: &[Update]) -> Option<Vec<Marking>> {
    let (mut piles, mut takers) = (Vec::new(), Vec::new());
    for update in updates.iter().filter(|update| update.value(&guard) < 0) {
        let lack = Count::try_from(-update.value(&guard)).ok()?;
        piles.push((lack, update.sum.len()));
        takers.extend_from_slice(&update.sum);
    }
    let mut markings = Vec::new();
    let ending = for_each_split(&piles, |shares| {
        let extra = takers.iter().copied().zip(shares.iter().copied());
        markings.push(guard.iter().chain(extra).collect());
        if markings.len() > MAX_CASES {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    ending.is_continue().then_some(markings)
}
