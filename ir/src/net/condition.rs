//! Boolean combinations of linear comparisons on a marking.

use super::{Count, MAX_COUNT, Place, Target, Tokens, Transition};

/// The sum of the tokens, each times the factor of its place, is at least `least`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    /// In ascending order of their places, and without a factor of 0.
    pub terms: Vec<(Place, i64)>,
    pub least: i128,
}

impl Comparison {
    pub fn sum(&self, tokens: impl Fn(Place) -> i128) -> i128 {
        let terms = self.terms.iter();
        terms.map(|&(p, k)| i128::from(k) * tokens(p)).sum()
    }
}

/// It has no negation, so it stays true when a sum in it grows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    AtLeast(Comparison),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub const TRUE: Condition = Condition::All(Vec::new());
    pub const FALSE: Condition = Condition::Any(Vec::new());

    pub fn constant(truth: bool) -> Condition {
        if truth { Self::TRUE } else { Self::FALSE }
    }

    /// Factors of the same place add up.
    pub fn at_least(terms: impl IntoIterator<Item = (Place, i64)>, least: i128) -> Condition {
        let mut terms = Vec::from_iter(terms);
        terms.sort_unstable();
        terms.dedup_by(|later, kept| {
            let is_repeat = later.0 == kept.0;
            if is_repeat {
                kept.1 += later.1;
            }
            is_repeat
        });
        terms.retain(|&(_, factor)| factor != 0);
        if least <= 0 && terms.iter().all(|&(_, factor)| factor > 0) {
            Condition::TRUE
        } else if least > 0 && terms.iter().all(|&(_, factor)| factor < 0) {
            Condition::FALSE
        } else {
            Condition::AtLeast(Comparison { terms, least })
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Condition>) -> Condition {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Condition::All(inner) => flat.extend(inner),
                _ if part == Condition::FALSE => return part,
                _ => flat.push(part),
            }
        }
        <[_; 1]>::try_from(flat).map_or_else(Condition::All, |[only]| only)
    }

    pub fn any(parts: impl IntoIterator<Item = Condition>) -> Condition {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Condition::Any(inner) => flat.extend(inner),
                _ if part == Condition::TRUE => return part,
                _ => flat.push(part),
            }
        }
        <[_; 1]>::try_from(flat).map_or_else(Condition::Any, |[only]| only)
    }

    fn between(at_least: &[(Place, Count)], at_most: &[(Place, Count)]) -> Condition {
        let lower = (at_least.iter()).map(|&(p, n)| Condition::at_least([(p, 1)], n.into()));
        let upper = (at_most.iter()).map(|&(p, n)| Condition::at_least([(p, -1)], -i128::from(n)));
        Condition::all(lower.chain(upper))
    }

    pub fn enabled(transition: &Transition) -> Condition {
        Condition::between(transition.pre.entries(), &transition.at_most)
    }

    pub fn of_targets(targets: &[Target]) -> Condition {
        let each = targets.iter();
        Condition::any(each.map(|it| Condition::between(it.at_least.entries(), &it.at_most)))
    }

    pub fn negated(&self) -> Condition {
        match self {
            Condition::AtLeast(Comparison { terms, least }) => {
                Condition::at_least(terms.iter().map(|&(p, k)| (p, -k)), 1 - least)
            }
            Condition::All(parts) => Condition::any(parts.iter().map(Condition::negated)),
            Condition::Any(parts) => Condition::all(parts.iter().map(Condition::negated)),
        }
    }

    /// The same combination, with each comparison replaced.
    pub fn map(&self, replace: &mut impl FnMut(&Comparison) -> Condition) -> Condition {
        match self {
            Condition::AtLeast(comparison) => replace(comparison),
            Condition::All(parts) => Condition::all(parts.iter().map(|it| it.map(replace))),
            Condition::Any(parts) => Condition::any(parts.iter().map(|it| it.map(replace))),
        }
    }

    pub fn comparisons(&self) -> Vec<&Comparison> {
        match self {
            Condition::AtLeast(comparison) => vec![comparison],
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().flat_map(Condition::comparisons).collect()
            }
        }
    }

    pub fn holds(&self, tokens: &Tokens) -> bool {
        self.holds_with(&|place| tokens.get(place) as i128)
    }

    pub fn holds_with(&self, tokens: &impl Fn(Place) -> i128) -> bool {
        match self {
            Condition::AtLeast(comparison) => comparison.sum(tokens) >= comparison.least,
            Condition::All(parts) => parts.iter().all(|part| part.holds_with(tokens)),
            Condition::Any(parts) => parts.iter().any(|part| part.holds_with(tokens)),
        }
    }

    /// The alternatives, if there are some and each only bounds single places.
    pub fn to_targets(&self) -> Option<Vec<Target>> {
        match self {
            Condition::Any(parts) if !parts.is_empty() => {
                parts.iter().map(Condition::to_target).collect()
            }
            _ => Some(vec![self.to_target()?]),
        }
    }

    fn to_target(&self) -> Option<Target> {
        let parts = match self {
            Condition::All(parts) => parts,
            _ => std::slice::from_ref(self),
        };
        let count = |n: i128| Count::try_from(n).ok().filter(|&n| n <= MAX_COUNT);
        let mut target = Target::default();
        for part in parts {
            let Condition::AtLeast(Comparison { terms, least }) = part else {
                return None;
            };
            match terms[..] {
                [(p, 1)] => (target.at_least).set(p, count(*least)?.max(target.at_least.get(p))),
                [(p, -1)] => target.at_most.push((p, count(-least)?)),
                _ => return None,
            }
        }
        target.at_most.sort_unstable();
        target.at_most.dedup_by_key(|&mut (place, _)| place);
        Some(target)
    }
}

/// The markings that a check looks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// No transition is enabled.
    Deadlock,
    Condition(Condition),
}

/// A property of the Model Checking Contest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    pub id: String,
    pub question: Question,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    Reachable(Goal),
    Unreachable(Goal),
    /// The most tokens that these places hold together.
    Bound(Vec<Place>),
}
