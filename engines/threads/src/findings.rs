//! From one violation to others, and to a run that is easier to read.

use crate::assumptions::rules;
use crate::replay::{claim, executable_for, stored_schedule};
use scoopc_engine::{Claim, Limits, Query, Silent, ThreadsInput};
use scoopc_ir::Kind;
use scoopc_runner::{Executable, Sightings, Tier, World};
use scoopc_schedule::SteeredRuns;
use scoopc_search::Monitor;

/// If the claim's run ends in a race: the same run, up to each of its later races.
pub fn later_races(threads: &ThreadsInput, first: &Claim, limits: &Limits) -> Vec<Claim> {
    let race = stored_schedule(first).filter(|schedule| schedule.kind == Kind::DataRace);
    let later = race.and_then(|race| {
        let executable = executable_for(threads, &race).ok()?;
        Some(scoopc_runner::later_races(
            &executable,
            &race,
            &mut Silent(limits.clone()),
        ))
    });
    later.into_iter().flatten().map(claim).collect()
}

pub fn with_fewer_switches(threads: &ThreadsInput, original: &Claim) -> Option<Claim> {
    let schedule = stored_schedule(original)?;
    scoopc_runner::with_fewer_switches(&executable_for(threads, &schedule).ok()?, &schedule)
        .map(claim)
}

/// Makes many runs that go on past their races, and gives one to `found` for each place where they fail.
pub fn survey(
    threads: &ThreadsInput,
    query: &Query,
    limits: &Limits,
    found: &mut dyn FnMut(Claim),
) {
    let Ok(executable) = Executable::new(threads.streamlined(), Tier::Adaptive) else {
        return;
    };
    let (rules, mut seen) = (rules(threads, query), Sightings::default());
    let mut visit = |world: &World| {
        let schedules = world.new_violations(&mut seen);
        let has_news = !schedules.is_empty();
        schedules.into_iter().map(claim).for_each(&mut *found);
        has_news
    };
    let runs = SteeredRuns::new(World::past_races(&executable, &rules))
        .survey(&mut visit, &|| limits.poll().is_err());
    limits.progress_so_far().schedules += runs;
    crate::runs::count_lines(&executable, limits);
}
