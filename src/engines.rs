//! The list of engines, in the order in which they get their turn.

use scoopc_engine::{Engine, Input, Start};
use scoopc_engine_graphs::GraphSearch;
use scoopc_engine_nets::{Coverability, MarkingSearch, StateEquation, StubbornSearch};
use scoopc_engine_prs::{FrameSummaries, NetAbstraction, TermSearch};
use scoopc_engine_regions::RegionSearch;
use scoopc_engine_symbolic::{
    CounterAbstraction, PredicateAbstraction, Predicates, Strategy, Symbolic, TraceAbstraction,
};
use scoopc_engine_threads::{
    AddressSearch, FirstRuns, ModularAnalysis, ThreadFormulas, ThreadSearch,
};
use scoopc_load::{EngineChoice, Failure, Request};

/// An engine, with the choices besides `auto` that include it.
type Listed = (Box<dyn Engine>, &'static [EngineChoice]);

fn all(cover: PredicateAbstraction, tar: TraceAbstraction) -> Vec<Listed> {
    use EngineChoice::{Cover, Explicit, Prs, Tar};
    vec![
        (Box::new(FirstRuns), &[Explicit]),
        (Box::new(ModularAnalysis), &[Explicit]),
        (Box::new(ThreadSearch), &[Explicit]),
        (Box::new(AddressSearch), &[Explicit]),
        (Box::new(RegionSearch::default()), &[Explicit]),
        (Box::new(Symbolic(cover)), &[Cover]),
        (Box::new(Symbolic(tar)), &[Tar]),
        (
            Box::new(CounterAbstraction {
                start: Start::OnRequest,
            }),
            &[Cover],
        ),
        (Box::new(ThreadFormulas), &[Explicit]),
        (Box::new(Coverability), &[Cover]),
        (Box::new(StubbornSearch), &[]),
        (Box::new(StateEquation), &[]),
        (Box::new(MarkingSearch), &[Explicit]),
        (Box::new(FrameSummaries), &[Prs]),
        (Box::new(NetAbstraction), &[Prs]),
        (Box::new(TermSearch), &[Explicit, Prs]),
        (Box::new(GraphSearch), &[Explicit]),
    ]
}

/// The engines that a request asks for.
pub fn chosen(
    request: &Request,
    input: &Input,
    predicates: Option<Predicates>,
) -> Result<Vec<Box<dyn Engine>>, Failure> {
    let (choice, cover) = (choice(request)?, PredicateAbstraction { predicates });
    let tar = match choice {
        EngineChoice::Tar => TraceAbstraction {
            strategy: strategy(request)?,
        },
        _ => TraceAbstraction::for_portfolio(),
    };
    let has_open_size = matches!(input, Input::Regions(_))
        && request.defines.iter().any(|(_, value)| value == "any");
    let suits_cover = matches!(choice, EngineChoice::Auto | EngineChoice::Cover)
        && !request.has_formula()
        && request.depth.is_none();
    if has_open_size && suits_cover {
        let counter = CounterAbstraction {
            start: Start::InTurn,
        };
        let mut engines: Vec<Box<dyn Engine>> = vec![Box::new(counter), Box::new(Symbolic(cover))];
        // A search would never end there, so it only gets a moment to find a violation.
        if choice == EngineChoice::Auto {
            engines.push(Box::new(RegionSearch::BRIEF));
        }
        return Ok(engines);
    }
    Ok(among(all(cover, tar), choice))
}

/// The engines that `--engine` stands for, with their default options.
pub fn engines(choice: EngineChoice) -> Vec<Box<dyn Engine>> {
    let tar = match choice {
        EngineChoice::Tar => TraceAbstraction::default(),
        _ => TraceAbstraction::for_portfolio(),
    };
    among(all(PredicateAbstraction::default(), tar), choice)
}

fn among(all: Vec<Listed>, choice: EngineChoice) -> Vec<Box<dyn Engine>> {
    let is_chosen =
        |(_, choices): &Listed| choice == EngineChoice::Auto || choices.contains(&choice);
    all.into_iter()
        .filter(is_chosen)
        .map(|(engine, _)| engine)
        .collect()
}

/// An engine's own options choose it.
fn choice(request: &Request) -> Result<EngineChoice, Failure> {
    let tunes_tar = request.layers.is_some() || !request.orders.is_empty();
    let choice = match request.engine {
        EngineChoice::Auto if tunes_tar => EngineChoice::Tar,
        EngineChoice::Auto if request.predicates.is_some() => EngineChoice::Cover,
        named => named,
    };
    Err(Failure::refused(match choice {
        _ if tunes_tar && choice != EngineChoice::Tar => {
            "`--commutativity` and `--order` are for `--engine tar`"
        }
        _ if request.predicates.is_some() && choice != EngineChoice::Cover => {
            "`--predicates` is for `--engine cover`"
        }
        EngineChoice::Cover | EngineChoice::Tar if request.has_formula() => {
            "the engines `cover` and `tar` know no formulas"
        }
        _ => return Ok(choice),
    }))
}

fn strategy(request: &Request) -> Result<Strategy, Failure> {
    let mut strategy = Strategy::default();
    match (&request.layers, request.no_reduce) {
        (Some(layers), true) if !layers.is_empty() => {
            return Err(Failure::refused(
                "no layer goes with `none` or `--no-reduce`",
            ));
        }
        (_, true) => strategy.layers.clear(),
        (Some(layers), false) => strategy.layers.clone_from(layers),
        (None, false) => {}
    }
    strategy.orders.clone_from(&request.orders);
    strategy.orders.sort_unstable();
    strategy.orders.dedup();
    Ok(strategy)
}
