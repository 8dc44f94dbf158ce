//! Evidence about a net as it is stored: in the names of the input. It needs no digest, since it is
//! checked against whichever net it is given with.

use scoopc_cover::evidence::{Bound, Cover, Hazard, Invariant, Run, States, Step};
use scoopc_engine::{Content, Input, NetInput, Rejection};
use scoopc_ir::Kind;
use scoopc_ir::net::{Count, Flow, Marking, Net, OMEGA, Place, Places};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Null stands for any number.
type Counts = BTreeMap<String, Option<Count>>;

/// Fails for a kind that is no set of markings, or for a target that the net lacks.
pub fn hazard_of(kind: Kind, input: &NetInput) -> Result<Hazard<'_>, Rejection> {
    match kind {
        Kind::Covered if !input.has_target() => Err(Rejection::Malformed(
            "the net has no target: give the `--target` of the check".to_owned(),
        )),
        Kind::Covered => Ok((input.condition.as_ref()).map_or(Hazard::Target, Hazard::Condition)),
        Kind::Deadlock => Ok(Hazard::Deadlock),
        _ => Err(Rejection::Wrong(format!(
            "no marking is a violation of `{kind}`"
        ))),
    }
}

/// The threads in a marking of a thread transition system.
pub fn threads(net: &Net, marking: &Marking) -> Option<u64> {
    matches!(net.places, Places::Threads { .. }).then(|| marking.total().saturating_sub(1))
}

fn name(net: &Net, place: Place) -> String {
    net.places.name(place).into_owned()
}

fn names(net: &Net, places: &[Place]) -> Vec<String> {
    places.iter().map(|&place| name(net, place)).collect()
}

fn counts(net: &Net, marking: &Marking) -> Counts {
    let entry = |(place, count)| (name(net, place), (count != OMEGA).then_some(count));
    marking.iter().map(entry).collect()
}

/// Finds places by their names.
struct Lookup<F>(F);

impl<F: Fn(&str) -> Option<Place>> Lookup<F> {
    fn place(&self, name: &str) -> Result<Place, Rejection> {
        self.0(name).ok_or_else(|| Rejection::Wrong(format!("the net has no place `{name}`")))
    }

    fn places(&self, names: &[String]) -> Result<Vec<Place>, Rejection> {
        names.iter().map(|name| self.place(name)).collect()
    }

    fn marking(&self, counts: &Counts) -> Result<Marking, Rejection> {
        let entries = counts.iter();
        entries
            .map(|(name, count)| Ok((self.place(name)?, count.unwrap_or(OMEGA))))
            .collect()
    }

    fn markings(&self, all: &[Counts]) -> Result<Vec<Marking>, Rejection> {
        all.iter().map(|counts| self.marking(counts)).collect()
    }
}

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
pub struct StoredRun {
    pub kind: Kind,
    initial: Counts,
    threads: Option<u64>,
    steps: Vec<StoredStep>,
    /// The steps from here on repeat for ever. If there are none, the last marking is dead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loop_start: Option<usize>,
}

impl Content for StoredRun {
    const TYPE: &str = "net-run";
}

impl StoredRun {
    pub fn new(net: &Net, kind: Kind, run: &Run, loop_start: Option<usize>) -> StoredRun {
        let flow = |flow: &Flow| (name(net, flow.from), name(net, flow.to), flow.count);
        let step = |step: &Step| StoredStep {
            transition: step.transition + 1,
            label: net.label(step.transition),
            flows: step.flows.iter().map(flow).collect(),
        };
        StoredRun {
            kind,
            initial: counts(net, &run.initial),
            threads: threads(net, &run.initial),
            steps: run.steps.iter().map(step).collect(),
            loop_start,
        }
    }

    pub fn restore(&self, net: &Net) -> Result<Run, Rejection> {
        let lookup = Lookup(net.places.finder());
        let flow = |(from, to, count): &(String, String, Count)| {
            let from = lookup.place(from)?;
            let to = lookup.place(to)?;
            let count = *count;
            Ok(Flow { from, to, count })
        };
        let step = |StoredStep {
                        transition,
                        label,
                        flows,
                    }: &StoredStep| {
            let index = transition.wrapping_sub(1);
            if index >= net.transitions.len() || net.label(index) != *label {
                let fault = format!("transition {transition} of the net is not `{label}`");
                return Err(Rejection::Wrong(fault));
            }
            Ok(Step {
                transition: index,
                flows: flows.iter().map(flow).collect::<Result<_, Rejection>>()?,
            })
        };
        let initial = lookup.marking(&self.initial)?;
        let steps = self.steps.iter().map(step).collect::<Result<_, _>>()?;
        if self.threads != threads(net, &initial) {
            let fault = "the run starts with another number of threads";
            return Err(Rejection::Wrong(fault.to_owned()));
        }
        Ok(Run { initial, steps })
    }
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

/// Shows that no target can be covered.
#[derive(Serialize, Deserialize)]
pub struct StoredInvariant {
    markable: Vec<String>,
    bounds: Vec<StoredBound>,
    traps: Vec<Vec<String>>,
    uncoverable: Vec<Counts>,
    cover: Option<StoredCover>,
}

impl Content for StoredInvariant {
    const TYPE: &str = "net-invariant";
}

impl StoredInvariant {
    pub fn new(net: &Net, invariant: &Invariant) -> StoredInvariant {
        let bound = |bound: &Bound| StoredBound {
            weights: counts(net, &bound.weights),
            limit: bound.limit,
        };
        StoredInvariant {
            markable: names(net, &invariant.markable),
            bounds: invariant.bounds.iter().map(bound).collect(),
            traps: invariant
                .traps
                .iter()
                .map(|trap| names(net, trap))
                .collect(),
            uncoverable: invariant
                .uncoverable
                .iter()
                .map(|marking| counts(net, marking))
                .collect(),
            cover: invariant.cover.as_ref().map(|cover| StoredCover {
                tracked: names(net, &cover.tracked),
                markings: cover
                    .markings
                    .iter()
                    .map(|marking| counts(net, marking))
                    .collect(),
            }),
        }
    }

    pub fn restore(&self, net: &Net) -> Result<Invariant, Rejection> {
        let lookup = Lookup(net.places.finder());
        let bound = |bound: &StoredBound| {
            let (weights, limit) = (lookup.marking(&bound.weights)?, bound.limit);
            Ok(Bound { weights, limit })
        };
        let cover = |cover: &StoredCover| {
            let tracked = lookup.places(&cover.tracked)?;
            let markings = lookup.markings(&cover.markings)?;
            Ok::<_, Rejection>(Cover { tracked, markings })
        };
        Ok(Invariant {
            markable: lookup.places(&self.markable)?,
            bounds: self
                .bounds
                .iter()
                .map(bound)
                .collect::<Result<_, Rejection>>()?,
            traps: self
                .traps
                .iter()
                .map(|trap| lookup.places(trap))
                .collect::<Result<_, _>>()?,
            uncoverable: lookup.markings(&self.uncoverable)?,
            cover: self.cover.as_ref().map(cover).transpose()?,
        })
    }
}

/// All reachable markings, none of which is a violation of the kind.
#[derive(Serialize, Deserialize)]
pub struct StoredStates {
    pub kind: Kind,
    markings: Vec<Counts>,
}

impl Content for StoredStates {
    const TYPE: &str = "net-states";
}

impl StoredStates {
    pub fn new(net: &Net, kind: Kind, states: &States) -> StoredStates {
        let markings = states
            .0
            .iter()
            .map(|marking| counts(net, marking))
            .collect();
        StoredStates { kind, markings }
    }

    pub fn restore(&self, net: &Net) -> Result<States, Rejection> {
        Lookup(net.places.finder())
            .markings(&self.markings)
            .map(States)
    }
}

/// Reductions, and an argument about the net that they leave.
#[derive(Serialize, Deserialize)]
pub struct StoredProof {
    pub kind: Kind,
    #[serde(flatten)]
    pub proof: scoopc_reach::Proof,
}

impl Content for StoredProof {
    const TYPE: &str = "net-reduction";
}

/// The net that a claim is checked against.
pub fn net_of(input: &Input) -> Result<&NetInput, Rejection> {
    match input {
        Input::Net(input) => Ok(input),
        _ => Err(Rejection::Malformed("it is about a net".to_owned())),
    }
}
