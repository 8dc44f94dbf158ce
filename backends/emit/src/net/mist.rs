//! MIST's `.spec` files.
//!
//! MIST's transfers have one destination, do not chain, and leave their source at 0. Any other
//! transfer is spelled out in phases, while a lock keeps all other rules out.

use super::Refusal;
use super::builder::{Names, NetBuilder, header, identifier, one_line, token};
use scoopc_ir::net::{Count, Marking, Net, OMEGA, Place, Transfer, Transition};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

const KEYWORDS: [&str; 7] = [
    "vars",
    "rules",
    "init",
    "target",
    "invariants",
    "true",
    "in",
];
/// MIST has room for this many sums in a rule.
const MAX_TRANSFERS: usize = 60;

pub fn mist(net: &Net) -> Result<impl Display, Refusal> {
    if net.targets.is_empty() {
        return Err("MIST needs a target: give one with `--target`".to_owned());
    }
    let mut names = Names::default();
    for keyword in KEYWORDS {
        names.reserve(keyword);
    }
    let mut builder = NetBuilder::new(net, names, |name| identifier(name, &[]));
    redirect_resets(&mut builder);
    if !builder.transitions.iter().all(is_direct) || builder.places.is_empty() {
        spell_out(&mut builder);
    }
    Ok(fmt::from_fn(move |f| {
        f.write_str(&header(net))?;
        write(&builder, f)
    }))
}

/// MIST ignores a lone `x' = 0`, so the tokens go to a place that nothing reads.
fn redirect_resets(builder: &mut NetBuilder) {
    let mut transitions = std::mem::take(&mut builder.transitions);
    let mut bin = None;
    for t in &mut transitions {
        t.transfers.retain(|t| !t.is_idle());
        for reset in t.transfers.iter_mut().filter(|t| t.destinations.is_empty()) {
            reset
                .destinations
                .push(*bin.get_or_insert_with(|| builder.add_place("discarded")));
        }
    }
    builder.transitions = transitions;
}

/// Whether its transfers can be made one after the other.
fn has_simple_transfers(t: &Transition) -> bool {
    let is_final = |to: &[Place]| matches!(to, &[to] if t.transfer_from(to).is_none());
    t.transfers
        .iter()
        .all(|transfer| is_final(&transfer.destinations))
}

fn is_direct(t: &Transition) -> bool {
    let mut touched = t.pre.places().chain(t.post.places());
    t.transfers.len() <= MAX_TRANSFERS
        && has_simple_transfers(t)
        && touched.all(|place| t.transfer_from(place).is_none())
}

fn moving(source: Place, destination: Place) -> Transfer {
    let destinations = [destination].into_iter().collect();
    Transfer {
        source,
        destinations,
    }
}

fn spell_out(builder: &mut NetBuilder) {
    let lock = builder.add_place("unlocked");
    builder.initial.least.add(lock, 1);
    builder.initial.most.add(lock, 1);
    for target in builder.targets.iter_mut() {
        target.at_least.add(lock, 1);
    }
    let mut holders: BTreeMap<Place, Place> = BTreeMap::new();
    for mut whole in std::mem::take(&mut builder.transitions) {
        whole.pre.add(lock, 1);
        whole.post.add(lock, 1);
        if is_direct(&whole) {
            builder.transitions.push(whole);
            continue;
        }
        let mut phase = builder.add_place("phase");
        builder.transitions.push(Transition {
            at_most: whole.at_most.clone(),
            ..Transition::plain(whole.pre.clone(), token(phase))
        });
        let mut transfers = whole.transfers.clone();
        if !has_simple_transfers(&whole) {
            // The tokens wait in holders, so that none moves twice, and choose one by one.
            let mut gather = Vec::new();
            for transfer in &mut transfers {
                let preferred_name = format!("held_{}", builder.name(transfer.source));
                let holder = holders
                    .entry(transfer.source)
                    .or_insert_with(|| builder.add_place(&preferred_name));
                gather.push(moving(transfer.source, *holder));
                transfer.source = *holder;
            }
            phase = add_transfers(builder, phase, &gather);
            for transfer in &mut transfers {
                for destination in transfer.destinations.drain(1..) {
                    let [pre, post] = [transfer.source, destination]
                        .map(|place| Marking::from_iter([(phase, 1), (place, 1)]));
                    builder.transitions.push(Transition::plain(pre, post));
                }
            }
        }
        phase = add_transfers(builder, phase, &transfers);
        builder
            .transitions
            .push(Transition::plain(token(phase), whole.post));
    }
}

/// Adds rules that make the transfers from `phase` on, and gives the phase after them.
fn add_transfers(builder: &mut NetBuilder, phase: Place, transfers: &[Transfer]) -> Place {
    transfers.chunks(MAX_TRANSFERS).fold(phase, |phase, some| {
        let next = builder.add_place("phase");
        builder.transitions.push(Transition {
            transfers: some.to_vec(),
            ..Transition::plain(token(phase), token(next))
        });
        next
    })
}

fn constraint(name: &str, least: Count, most: Count) -> String {
    match most {
        OMEGA => format!("{name} >= {least}"),
        _ if least == most => format!("{name} = {least}"),
        _ => format!("{name} in [{least}, {most}]"),
    }
}

/// MIST allows one constraint on each variable, and needs one at least.
fn conjunction(builder: &NetBuilder, at_least: &Marking, at_most: &[(Place, Count)]) -> String {
    let mut ceilings: BTreeMap<Place, Count> = at_least.places().map(|p| (p, OMEGA)).collect();
    for &(place, most) in at_most {
        let ceiling = ceilings.entry(place).or_insert(OMEGA);
        *ceiling = most.min(*ceiling);
    }
    if ceilings.is_empty() {
        ceilings.insert(builder.places[0], OMEGA);
    }
    let bounds = ceilings.into_iter();
    let bounds = bounds.map(|(p, most)| constraint(builder.name(p), at_least.get(p), most));
    bounds.collect::<Vec<_>>().join(", ")
}

fn updates(builder: &NetBuilder, t: &Transition) -> String {
    let mut changed: BTreeSet<Place> = t.routes().map(|(_, to)| to).collect();
    let touched = t.pre.places().chain(t.post.places());
    changed.extend(touched.filter(|&place| t.pre.get(place) != t.post.get(place)));
    let sums = changed.into_iter().map(|place| {
        let sources = t.routes().filter(|&(_, to)| to == place);
        let sources: String = sources
            .map(|(from, _)| format!(" + {}", builder.name(from)))
            .collect();
        let name = builder.name(place);
        let taken = t.pre.get(place);
        let given = t.post.get(place);
        let sign = if given < taken { '-' } else { '+' };
        format!(
            " {name}' = {name}{sources} {sign} {}",
            given.abs_diff(taken)
        )
    });
    let emptied = t
        .transfers
        .iter()
        .map(|t| format!(" {}' = 0", builder.name(t.source)));
    sums.chain(emptied).collect::<Vec<_>>().join(",")
}

fn write(builder: &NetBuilder, f: &mut fmt::Formatter) -> fmt::Result {
    writeln!(f, "vars")?;
    for &place in &builder.places {
        match builder.remark(place) {
            Some(remark) => writeln!(f, "  {} # {}", builder.name(place), one_line(&remark))?,
            None => writeln!(f, "  {}", builder.name(place))?,
        }
    }
    writeln!(f, "\nrules")?;
    for t in &builder.transitions {
        let guard = conjunction(builder, &t.pre, &t.at_most);
        write!(f, "  {guard} ->{};", updates(builder, t))?;
        match &t.name {
            Some(name) => writeln!(f, " # {}", one_line(name))?,
            None => writeln!(f)?,
        }
    }
    let (least, most) = (&builder.initial.least, &builder.initial.most);
    let initial = builder.places.iter();
    let initial = initial.map(|&p| constraint(builder.name(p), least.get(p), most.get(p)));
    writeln!(
        f,
        "\ninit\n  {}\n\ntarget",
        initial.collect::<Vec<_>>().join(",\n  ")
    )?;
    builder
        .targets
        .iter()
        .try_for_each(|t| writeln!(f, "  {}", conjunction(builder, &t.at_least, &t.at_most)))
}
