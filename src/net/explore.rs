//! `explore` for nets.

use super::check::system_of;
use super::{CheckOptions, Model, Summary};
use crate::explore::explore_system;
use crate::{GraphFormat, Limits, Report};
use scoopc_cover::evidence::Step;
use std::io::Write;

/// Counts the reachable markings, and writes their graph if it is asked for and complete.
pub fn explore(
    Model { net, .. }: &Model,
    options: &CheckOptions,
    limits: &Limits,
    graph: Option<(GraphFormat, &mut dyn Write)>,
) -> Result<Report, String> {
    let describe = |step: &Option<Step>| step.iter().map(|s| net.label(s.transition)).collect();
    let search = options.search(false);
    Ok(Report {
        net: Some(Summary::of(net)),
        ..explore_system(&system_of(net)?, describe, search, limits, graph)?
    })
}
