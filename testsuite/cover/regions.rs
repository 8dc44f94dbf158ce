//! SCOOP programs.

use crate::problems::{check_briefly, load, query};
use crate::random_scoop::source;
use crate::support::seeds;
use crate::{Tally, query_for_cover};
use fastrand::Rng;
use scoopc::{EngineChoice, Kind, Query, Runtime};

#[test]
fn the_abstraction_has_each_violation_that_the_explicit_search_finds() {
    let kinds = [Kind::Contract, Kind::VoidCall, Kind::Exception];
    let mut tally = Tally::default();
    for seed in seeds(40) {
        let source = source(&mut Rng::with_seed(seed));
        let mut program = load("app.e", &source);
        let runtimes = vec![
            [
                Runtime::Qoq,
                Runtime::Qoq,
                Runtime::Rq,
                Runtime::Qoq,
                Runtime::Bag,
            ][seed as usize % 5],
        ];
        let explicit = Query {
            runtimes: runtimes.clone(),
            ..query(&kinds)
        };
        let expected = check_briefly(&program, &explicit, EngineChoice::Explicit);
        let query = Query {
            runtimes,
            ..query_for_cover(&kinds, seed)
        };
        tally.compare(seed, &source, &mut program, &query, &expected);
    }
    tally.assert_varied();
}
