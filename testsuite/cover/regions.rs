//! SCOOP programs.

use crate::random_scoop::source;
use crate::support::{brief, load, seeds};
use crate::{Tally, options};
use fastrand::Rng;
use scoopc::{CheckOptions, Kind, Runtime};

#[test]
fn the_abstraction_has_each_violation_that_the_explicit_search_finds() {
    let (kinds, mut tally) = (
        [Kind::Contract, Kind::VoidCall, Kind::Exception],
        Tally::default(),
    );
    for seed in seeds(40) {
        let source = source(&mut Rng::with_seed(seed));
        let program = load("app.e", &source);
        let runtimes = vec![
            [
                Runtime::Qoq,
                Runtime::Qoq,
                Runtime::Rq,
                Runtime::Qoq,
                Runtime::Bag,
            ][seed as usize % 5],
        ];
        let explicit = CheckOptions {
            kinds: kinds.to_vec(),
            runtimes: runtimes.clone(),
            jobs: 1,
            ..CheckOptions::default()
        };
        let expected = scoopc::check(&program, &explicit, &brief());
        let options = scoopc::cover::Options {
            runtimes,
            ..options(&kinds, seed)
        };
        tally.compare(seed, &source, &program, &options, &expected);
    }
    tally.assert_varied();
}
