//! Threads that stand in for the processes of a cluster.

use scoopc_search::{
    Checker, Limit, Monitor, Options, Outcome, Peers, Statistics, TransitionSystem,
};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

struct Member {
    index: usize,
    to: Vec<Sender<Vec<u8>>>,
    from: Mutex<Vec<Receiver<Vec<u8>>>>,
}

impl Peers for Member {
    fn index(&self) -> usize {
        self.index
    }

    fn count(&self) -> usize {
        self.to.len()
    }

    fn exchange(&self, parcels: Vec<Vec<u8>>, _: &dyn Monitor) -> Result<Vec<Vec<u8>>, Limit> {
        for (to, parcel) in self.to.iter().zip(parcels) {
            to.send(parcel).unwrap();
        }
        let senders = self.from.lock().unwrap();
        Ok(senders.iter().map(|from| from.recv().unwrap()).collect())
    }

    fn withdraw(&self, _: &Limit) {}

    fn check(&self) -> Result<(), Limit> {
        Ok(())
    }

    fn note_shares(&self, _: &[u64]) {}
}

impl Monitor for Member {
    fn peers(&self) -> Option<&dyn Peers> {
        Some(self).filter(|_| self.count() > 1).map(|own| own as _)
    }
}

/// What each of so many members finds in its system.
pub fn check<S: TransitionSystem>(
    systems: &[&S],
    options: Options,
) -> Vec<(Outcome<S>, Statistics)> {
    let mut inboxes: Vec<Vec<_>> = systems.iter().map(|_| Vec::new()).collect();
    let mut connect = |to: usize| {
        let (sender, receiver) = channel();
        inboxes[to].push(receiver);
        sender
    };
    let outboxes = Vec::from_iter(
        systems
            .iter()
            .map(|_| (0..systems.len()).map(&mut connect).collect()),
    );
    std::thread::scope(|threads| {
        let start = |(index, (to, from))| {
            let member = Member {
                index,
                to,
                from: Mutex::new(from),
            };
            threads.spawn(move || {
                let mut checker = Checker::new(systems[index], options);
                (checker.run(&member), checker.statistics())
            })
        };
        let running = Vec::from_iter(outboxes.into_iter().zip(inboxes).enumerate().map(start));
        running
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}
