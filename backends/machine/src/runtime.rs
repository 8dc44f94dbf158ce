//! The run-time models. They differ only in how a region's queue admits and serves.

use crate::Decision;
use crate::region::{Block, Phase, Region, RegionId};
use scoopc_ir::Runtime;

/// What an idle processor does next.
pub(crate) enum Service {
    /// Nothing, until its client or a new one acts.
    Nothing,
    /// The one thing that the model allows.
    Next(Decision),
    /// Any of [`RuntimeModel::services`].
    Choice,
}

pub(crate) trait RuntimeModel: Sync {
    /// Can a client reserve this active region now?
    fn admits(&self, supplier: &Region) -> bool;

    /// Does a reservation keep others from reserving?
    fn blocks(&self) -> bool {
        true
    }

    fn service(&self, head: &Block) -> Service {
        match head.phase {
            _ if !head.requests.is_empty() => Service::Next(Decision::Serve(0)),
            Phase::Open { .. } => Service::Nothing,
            _ => Service::Next(Decision::Unlock),
        }
    }

    fn services(&self, _head: &Block) -> Vec<Decision> {
        Vec::new()
    }

    /// Can `client`, which holds this region, start a synchronous call on it now?
    fn lends(&self, supplier: &Region, client: RegionId) -> bool {
        let is_next = |head: &Block| head.client() == Some(client) && head.requests.is_empty();
        !supplier.is_executing() && supplier.queue.front().is_some_and(is_next)
    }

    /// Does a synchronous call race with the requests before it?
    fn reorders(&self) -> bool {
        false
    }
}

/// One queue and one lock per processor. The lock is free once the unlock request is served.
struct RequestQueues;

impl RuntimeModel for RequestQueues {
    fn admits(&self, supplier: &Region) -> bool {
        supplier.queue.is_empty()
    }
}

struct QueuesOfQueues;

impl RuntimeModel for QueuesOfQueues {
    fn admits(&self, _: &Region) -> bool {
        true
    }

    fn blocks(&self) -> bool {
        false
    }
}

/// The queue is at most one block, which a new client takes over with its leftover requests.
struct Bags;

impl RuntimeModel for Bags {
    fn admits(&self, supplier: &Region) -> bool {
        supplier
            .queue
            .iter()
            .all(|block| block.phase == Phase::Unlocked)
    }

    fn service(&self, head: &Block) -> Service {
        match head.phase {
            Phase::Open { .. } if head.requests.is_empty() => Service::Nothing,
            _ if head.requests.is_empty() => Service::Next(Decision::Unlock),
            _ => Service::Choice,
        }
    }

    fn services(&self, head: &Block) -> Vec<Decision> {
        let requests = head.requests.iter().enumerate();
        let distinct = requests.filter(|&(index, request)| {
            !head.requests.range(..index).any(|other| other == request)
        });
        let unlocks = matches!(head.phase, Phase::Closed | Phase::Withdrawn { .. });
        let all = distinct
            .map(|(index, _)| Decision::Serve(index as u32))
            .chain(unlocks.then_some(Decision::Unlock));
        all.filter(|_| !head.is_lent).collect()
    }

    fn lends(&self, supplier: &Region, _: RegionId) -> bool {
        !supplier.is_executing()
    }

    fn reorders(&self) -> bool {
        true
    }
}

pub(crate) fn model(runtime: Runtime) -> &'static dyn RuntimeModel {
    match runtime {
        Runtime::Rq => &RequestQueues,
        Runtime::Qoq => &QueuesOfQueues,
        Runtime::Bag => &Bags,
    }
}
