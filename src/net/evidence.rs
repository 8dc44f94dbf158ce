//! Evidence about a net, and its file, which speaks in the names of the input.

use super::story;
use crate::Kind;
use scoopc_cover::evidence::{Bound, Cover, Hazard, Invariant, Rejection, Run, States, Step};
use scoopc_ir::net::{Count, Flow, Marking, Net, OMEGA, Place};
use scoopc_search::Monitor;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The hazard can be reached.
    Run(Hazard, Run),
    /// No target can be covered.
    Invariant(Invariant),
    /// The hazard cannot be reached.
    States(Hazard, States),
}

pub(super) fn hazard_of(kind: Kind) -> Result<Hazard, String> {
    match kind {
        Kind::Covered => Ok(Hazard::Target),
        Kind::Deadlock => Ok(Hazard::Deadlock),
        _ => Err(format!(
            "a net can be checked for `covered` and `deadlock`, not for `{kind}`"
        )),
    }
}

fn kind_of(hazard: Hazard) -> Kind {
    match hazard {
        Hazard::Target => Kind::Covered,
        Hazard::Deadlock => Kind::Deadlock,
    }
}

impl Claim {
    pub fn kind(&self) -> Kind {
        match self {
            Claim::Run(hazard, _) | Claim::States(hazard, _) => kind_of(*hazard),
            Claim::Invariant(_) => Kind::Covered,
        }
    }

    /// What it shows, if it stands.
    pub fn check(&self, net: &Net, monitor: &dyn Monitor) -> Result<String, Rejection> {
        Ok(match self {
            Claim::Run(hazard, run) => {
                run.check(net, *hazard)?;
                format!("a run reaches {hazard}")
            }
            Claim::Invariant(invariant) => {
                invariant.check(net, monitor)?;
                "no run reaches a target".to_owned()
            }
            Claim::States(hazard, states) => {
                states.check(net, *hazard, monitor)?;
                format!("no run reaches {hazard}")
            }
        })
    }
}

/// Null stands for any number.
type Counts = BTreeMap<String, Option<Count>>;

#[derive(Serialize, Deserialize)]
struct StoredStep {
    /// Counted from 1, in the order of the input.
    transition: usize,
    label: String,
    /// Source, destination and count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    flows: Vec<(String, String, Count)>,
}

#[derive(Serialize, Deserialize)]
struct StoredBound {
    weights: Counts,
    limit: u64,
}

#[derive(Serialize, Deserialize)]
struct StoredCover {
    tracked: Vec<String>,
    markings: Vec<Counts>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredClaim {
    Run {
        kind: Kind,
        initial: Counts,
        threads: Option<u64>,
        steps: Vec<StoredStep>,
    },
    Invariant {
        markable: Vec<String>,
        bounds: Vec<StoredBound>,
        traps: Vec<Vec<String>>,
        uncoverable: Vec<Counts>,
        cover: Option<StoredCover>,
    },
    States {
        kind: Kind,
        markings: Vec<Counts>,
    },
}

/// It needs no digest of the net: it is checked against whichever net it is given with.
#[derive(Serialize, Deserialize)]
pub struct EvidenceFile {
    format_version: u32,
    claims: Vec<StoredClaim>,
}

impl EvidenceFile {
    pub fn new(net: &Net, claims: &[Claim]) -> EvidenceFile {
        EvidenceFile {
            format_version: FORMAT_VERSION,
            claims: claims.iter().map(|claim| store(claim, net)).collect(),
        }
    }

    pub fn parse(text: &str) -> Result<EvidenceFile, String> {
        let file: EvidenceFile = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
        match (file.format_version, &file.claims[..]) {
            (FORMAT_VERSION, []) => Err("it claims nothing".to_owned()),
            (FORMAT_VERSION, _) => Ok(file),
            (other, _) => Err(format!(
                "its format is version {other}, not {FORMAT_VERSION}"
            )),
        }
    }

    /// An error if it speaks of what the net lacks.
    pub fn claims(&self, net: &Net) -> Result<Vec<Claim>, String> {
        let find = net.places.finder();
        each(&self.claims, |claim| restore(claim, net, &find))
    }
}

fn store(claim: &Claim, net: &Net) -> StoredClaim {
    let name = |place: Place| net.places.name(place).into_owned();
    let names = |places: &Vec<Place>| places.iter().copied().map(name).collect();
    let counts = |marking: &Marking| -> Counts {
        (marking
            .iter()
            .map(|(p, n)| (name(p), (n != OMEGA).then_some(n))))
        .collect()
    };
    let step = |step: &Step| StoredStep {
        transition: step.transition + 1,
        label: net.label(step.transition),
        flows: (step
            .flows
            .iter()
            .map(|f| (name(f.from), name(f.to), f.count)))
        .collect(),
    };
    let bound = |bound: &Bound| StoredBound {
        weights: counts(&bound.weights),
        limit: bound.limit,
    };
    match claim {
        Claim::Run(_, run) => StoredClaim::Run {
            kind: claim.kind(),
            initial: counts(&run.initial),
            threads: story::threads(net, &run.initial),
            steps: run.steps.iter().map(step).collect(),
        },
        Claim::Invariant(invariant) => StoredClaim::Invariant {
            markable: names(&invariant.markable),
            bounds: invariant.bounds.iter().map(bound).collect(),
            traps: invariant.traps.iter().map(names).collect(),
            uncoverable: invariant.uncoverable.iter().map(counts).collect(),
            cover: invariant.cover.as_ref().map(|cover| StoredCover {
                tracked: names(&cover.tracked),
                markings: cover.markings.iter().map(counts).collect(),
            }),
        },
        Claim::States(_, states) => StoredClaim::States {
            kind: claim.kind(),
            markings: states.0.iter().map(counts).collect(),
        },
    }
}

fn each<T, U>(all: &[T], restore: impl Fn(&T) -> Result<U, String>) -> Result<Vec<U>, String> {
    all.iter().map(restore).collect()
}

fn restore(
    claim: &StoredClaim,
    net: &Net,
    find: &impl Fn(&str) -> Option<Place>,
) -> Result<Claim, String> {
    let place = |name: &String| find(name).ok_or_else(|| format!("the net has no place `{name}`"));
    let marking = |counts: &Counts| -> Result<Marking, String> {
        (counts
            .iter()
            .map(|(p, n)| Ok((place(p)?, n.unwrap_or(OMEGA)))))
        .collect()
    };
    let step = |StoredStep {
                    transition,
                    label,
                    flows,
                }: &StoredStep| {
        if !(1..=net.transitions.len()).contains(transition) || net.label(transition - 1) != *label
        {
            return Err(format!(
                "transition {transition} of the net is not `{label}`"
            ));
        }
        let flows = each(flows, |(from, to, count)| {
            let (from, to, count) = (place(from)?, place(to)?, *count);
            Ok(Flow { from, to, count })
        })?;
        let transition = transition - 1;
        Ok(Step { transition, flows })
    };
    let bound = |bound: &StoredBound| {
        let (weights, limit) = (marking(&bound.weights)?, bound.limit);
        Ok(Bound { weights, limit })
    };
    let restore_cover = |cover: &StoredCover| -> Result<Cover, String> {
        let (tracked, markings) = (
            each(&cover.tracked, place)?,
            each(&cover.markings, marking)?,
        );
        Ok(Cover { tracked, markings })
    };
    Ok(match claim {
        StoredClaim::Run {
            kind,
            initial,
            threads,
            steps,
        } => {
            let (initial, steps) = (marking(initial)?, each(steps, step)?);
            if *threads != story::threads(net, &initial) {
                return Err("the run starts with another number of threads".to_owned());
            }
            Claim::Run(hazard_of(*kind)?, Run { initial, steps })
        }
        StoredClaim::Invariant {
            markable,
            bounds,
            traps,
            uncoverable,
            cover,
        } => Claim::Invariant(Invariant {
            markable: each(markable, place)?,
            bounds: each(bounds, bound)?,
            traps: each(traps, |trap| each(trap, place))?,
            uncoverable: each(uncoverable, marking)?,
            cover: cover.as_ref().map(restore_cover).transpose()?,
        }),
        StoredClaim::States { kind, markings } => {
            Claim::States(hazard_of(*kind)?, States(each(markings, marking)?))
        }
    })
}
