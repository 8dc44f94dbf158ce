//! What the tests of the symbolic engines share.

use crate::support::Scratch;
use scoopc::{EngineChoice, Evidence, Kind, Limits, Problem, Query, Report, Request, Sources};
use std::time::Duration;

pub fn load(name: &str, source: &str) -> Problem {
    let scratch = Scratch::with(&[(name, source)]);
    let request = Request {
        root: name.ends_with(".e").then(|| "APP.make".to_owned()),
        ..Request::default()
    };
    scoopc::load(
        &[scratch.path(name)],
        &request,
        &Limits::default(),
        &mut Sources::new(),
    )
    .unwrap_or_else(|failure| panic!("{source}\n{failure:?}"))
}

pub fn query(kinds: &[Kind]) -> Query {
    Query {
        jobs: 1,
        wants_certificates: true,
        ..Query::new(kinds)
    }
}

/// A random program may be too hard. No test depends on which ones are.
pub fn brief() -> Limits {
    let mut limits = Limits::default();
    limits.time = Some(Duration::from_millis(700));
    limits
}

pub fn check_briefly(program: &Problem, query: &Query, engine: EngineChoice) -> Report {
    scoopc::check(&program.input, query, &scoopc::engines(engine), &brief()).unwrap()
}

/// Stores the report's certificate, and checks what is read back.
pub fn assert_certificate_stands(program: &Problem, report: &Report, context: &str) {
    let stored = serde_json::to_string(&program.evidence(report).expect(context)).unwrap();
    let checked = program.validate(&Evidence::parse(&stored).unwrap(), &Limits::default());
    assert!(checked.is_ok(), "{checked:?}\n{context}");
}
