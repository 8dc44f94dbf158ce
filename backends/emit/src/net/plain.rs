//! The encoding for formats with one initial marking, no targets and no transfers.

use super::Refusal;
use super::builder::{Names, NetBuilder, token};
use scoopc_ir::net::{Marking, Net, OMEGA, TARGET_PLACE, Transition};

/// The draft starts from `initial.most`, and every transition has a distinct name.
pub fn encode<'n>(
    net: &'n Net,
    mut names: Names,
    spell: impl Fn(&str) -> String,
) -> Result<NetBuilder<'n>, Refusal> {
    let changes = |t: &Transition| t.transfers.iter().any(|t| !t.is_idle());
    if let Some(index) = net.transitions.iter().position(changes) {
        return Err(format!(
            "`{}` has a transfer or a reset, which place/transition nets cannot express",
            net.label(index)
        ));
    }
    if !net.is_monotone() && net.initial.least != net.initial.most {
        return Err("it has both upper bounds and more than one initial marking".to_owned());
    }
    let marker = net.places.finder()(TARGET_PLACE);
    let is_encoded = marker.is_some_and(|place| net.targets == [token(place).into()]);
    if !is_encoded {
        names.reserve(TARGET_PLACE);
    }
    let mut builder = NetBuilder::new(net, names, &spell);
    for (place, _) in net.initial.most.iter().filter(|&(_, count)| count == OMEGA) {
        builder
            .initial
            .most
            .set(place, net.initial.least.get(place));
        builder.transitions.push(Transition {
            name: Some(format!("more_{}", builder.name(place)).into()),
            ..Transition::plain(Marking::default(), token(place))
        });
    }
    if !is_encoded && !net.targets.is_empty() {
        let marker = builder.add_reserved_place(TARGET_PLACE.to_owned());
        builder
            .transitions
            .extend(net.targets.iter().map(|target| Transition {
                name: Some("cover".into()),
                at_most: target.at_most.clone(),
                ..Transition::plain(target.at_least.clone(), token(marker))
            }));
    }
    for (index, transition) in builder.transitions.iter_mut().enumerate() {
        let preferred_name = transition
            .name
            .as_deref()
            .map_or(format!("t{}", index + 1), &spell);
        transition.name = Some(builder.names.fresh(&preferred_name).into());
    }
    Ok(builder)
}
