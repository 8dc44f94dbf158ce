//! The flags of trace abstraction.

use super::Failure;
use super::arguments::{Check, Engine};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use scoopc::tar::{Layer, Order, Strategy};

const NO_LAYER: &str = "none";

#[derive(clap::Args)]
#[group(id = "tar")]
#[command(next_help_heading = "For `--engine tar`")]
pub struct CheckFlags {
    /// Let steps commute only in this layer and the concrete one (repeatable) [default: all]
    #[arg(long = "commutativity", value_name = "LAYER", value_parser = layer())]
    layers: Vec<Choice>,
    /// Try only this preference order (repeatable) [default: those that suit the program]
    #[arg(long = "order", value_name = "ORDER", value_parser = order())]
    orders: Vec<Order>,
}

#[derive(Clone, Copy)]
struct Choice(Option<Layer>);

fn layer() -> impl TypedValueParser<Value = Choice> {
    let names = [NO_LAYER].into_iter().chain(Layer::ALL.map(Layer::name));
    let find = |name: String| Choice(Layer::ALL.into_iter().find(|it| it.name() == name));
    PossibleValuesParser::new(names).map(find)
}

fn order() -> impl TypedValueParser<Value = Order> {
    let find = |name: String| {
        Order::ALL
            .into_iter()
            .find(|it| it.name() == name)
            .ok_or("no order")
    };
    PossibleValuesParser::new(Order::ALL.map(Order::name)).try_map(find)
}

/// Whether the command names this engine, or has its flags.
pub fn is_wanted(command: &Check) -> bool {
    let CheckFlags { layers, orders } = &command.tar;
    matches!(command.engine, Engine::Tar) || !layers.is_empty() || !orders.is_empty()
}

pub fn strategy(command: &Check) -> Result<Strategy, Failure> {
    let (CheckFlags { layers, orders }, mut strategy) = (&command.tar, Strategy::default());
    let is_other = !matches!(command.engine, Engine::Auto | Engine::Tar);
    let chosen = Vec::from_iter(layers.iter().filter_map(|choice| choice.0));
    let has_none = chosen.len() < layers.len() || command.search.no_reduce;
    let fault = if !is_wanted(command) {
        None
    } else if is_other {
        Some("`--commutativity` and `--order` are for `--engine tar`")
    } else if command.predicates.is_some() {
        Some("`--predicates` is for `--engine cover`")
    } else if command.search.depth.is_some() {
        Some("`--engine tar` knows no `--depth`")
    } else {
        (has_none && !chosen.is_empty()).then_some("no layer goes with `none` or `--no-reduce`")
    };
    if has_none || !chosen.is_empty() {
        strategy.layers = chosen;
    }
    strategy.orders = super::check::chosen(orders, Vec::new());
    fault.map_or(Ok(strategy), |fault| Err(fault.to_owned().into()))
}
