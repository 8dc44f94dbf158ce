//! Confirms a deadlock: waits that nothing ends, and requests that are never served.

use super::{Ending, Execution, Mismatch};
use crate::ProcessorPath;
use crate::interpret::Obstacle;
use crate::region::{Backlog, Pause, RegionId};
use hashbrown::HashMap;
use scoopc_ir::{Kind, Wait};
use scoopc_schedule::{Console, Scheduler, Strategy};

/// The turns that the others get to end a wait that is said to be endless.
const GRACE_TURNS: usize = 5_000;

/// A processor that is said to be stuck.
struct Suspect {
    id: RegionId,
    /// It does not wait itself, but runs on in front of pending requests.
    is_running: bool,
    /// How often it may still get on in its queue. A schedule has only decisions, so it can end
    /// before the request that never returns has begun.
    services_left: usize,
}

impl<C: Console> Execution<'_, C> {
    /// Confirms that these processors wait or have pending requests, and that a long random run
    /// changes none of that. Returns the kind of violation, which is another if one comes first.
    pub fn confirm_deadlock(&mut self, stuck: &[ProcessorPath]) -> Result<Kind, Mismatch> {
        let found = self.compute_until(|this| {
            let suspects = stuck.iter().map(|path| this.suspect(path));
            suspects.collect::<Option<Vec<Suspect>>>()
        })?;
        if let Some(Ending::Violated(kind)) = self.ending {
            return Ok(kind);
        }
        let mut suspects =
            found.ok_or_else(|| Mismatch("a processor that should wait does not".to_owned()))?;
        let told = self.mark();
        self.world.host.narrator.is_telling = false;
        self.world.host.is_muted = true;
        let mut waits = self.watch(&mut suspects)?;
        // An idle supplier's requests need no mention if the wait of its client explains them.
        let is_explained = !waits.is_empty();
        for Suspect { id, is_running, .. } in suspects {
            if is_running || !is_explained {
                waits.extend(self.describe_backlog(id).map(|wait| (id, wait)));
            }
        }
        self.world.host.narrator.steps.truncate(told);
        self.waits.clear();
        self.end_in_deadlock(waits);
        Ok(Kind::Deadlock)
    }

    fn suspect(&self, path: &ProcessorPath) -> Option<Suspect> {
        let id = self.find(path)?;
        let region = self.world.regions.get(id)?;
        let has_stopped = self.pause(id) != Pause::Runnable && region.is_executing();
        let blocks = region.queue.iter();
        (has_stopped || region.backlog() != Backlog::None).then(|| Suspect {
            id,
            is_running: false,
            services_left: blocks.map(|block| block.requests.len() + 1).sum(),
        })
    }

    /// Lets all run at random. Returns what those suspects wait for that never move.
    fn watch(
        &mut self,
        suspects: &mut [Suspect],
    ) -> Result<HashMap<RegionId, (Wait, Vec<RegionId>)>, Mismatch> {
        self.world.progressed.clear();
        self.wake_all();
        let mut waits = HashMap::new();
        let mut scheduler = Scheduler::new(Strategy::BRISK, 0);
        let mut moved: Vec<RegionId> = suspects.iter().map(|suspect| suspect.id).collect();
        let mut quiet_turns = 0;
        while quiet_turns < GRACE_TURNS + 50 * suspects.len() && self.ending.is_none() {
            for suspect in suspects.iter_mut().filter(|it| moved.contains(&it.id)) {
                let id = suspect.id;
                if let Some(served) = self.world.progress_of(id) {
                    let backlog = self.world.backlog(id);
                    if served >= backlog {
                        if backlog == Backlog::None || suspect.services_left == 0 {
                            let name = self.world.host.narrator.name(id);
                            return Err(Mismatch(format!("{name} gets past its wait")));
                        }
                        suspect.services_left -= 1;
                        quiet_turns = 0;
                    }
                    suspect.is_running = true;
                    waits.remove(&id);
                }
                // In a test of a wait condition it may pause for many things. The condition is the
                // cause.
                let is_asleep = matches!(self.world.obstacle(id), Ok(Some(Obstacle::Asleep)));
                if !suspect.is_running
                    && self.pause(id) != Pause::Runnable
                    && (is_asleep || !waits.contains_key(&id))
                {
                    waits.extend(self.describe_wait(id).map(|wait| (id, wait)));
                }
            }
            // What befalls the others later is no part of this deadlock.
            moved.clear();
            moved.extend(scheduler.turn(self));
            quiet_turns += 1;
        }
        Ok(waits)
    }

    /// The request that a processor does not get to, and the client that keeps it idle.
    fn describe_backlog(&self, id: RegionId) -> Option<(Wait, Vec<RegionId>)> {
        let (program, narrator) = (self.world.machine.program, &self.world.host.narrator);
        let region = self.world.regions.get(id)?;
        let mut blocks = region.queue.iter().rev();
        let request = &program.procs[blocks.find_map(|block| block.requests.front())?.proc];
        let (routine, position) = region.processor.whereabouts(program).or_else(|| {
            let first = request.locations[request.entry].edges.first()?;
            Some((&request.name, program.position(first.span)))
        })?;
        let holder = region.queue.front()?.client();
        let holders = Vec::from_iter(holder.filter(|_| !region.is_executing()));
        let held_by = Vec::from_iter(holders.iter().map(|&id| narrator.name(id)));
        let wait = Wait {
            processor: narrator.name(id),
            position,
            routine: routine.to_owned(),
            waits: format!("to get to its pending request {}", request.name),
            waits_for: held_by.clone(),
            held_by,
            has_holder_ended: false,
            state: narrator.state_of(&region.processor, Vec::new()),
        };
        Some((wait, holders))
    }
}
