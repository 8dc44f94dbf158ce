//! From a run of the reduced net to one of the original.

use crate::MAX_STEPS;

#[derive(Clone, Copy)]
pub enum Sequence {
    Original(usize),
    /// An index into the joints.
    Joint(usize),
}

#[derive(Default)]
pub struct Lifting {
    /// A sequence, and then another so many times.
    joints: Vec<(Sequence, Sequence, u64)>,
    /// What has fired before the reduced net starts, and how often.
    pub prefix: Vec<(Sequence, u64)>,
    /// For each transition of the reduced net.
    pub transitions: Vec<Sequence>,
}

impl Lifting {
    pub fn join(&mut self, first: Sequence, second: Sequence, times: u64) -> Sequence {
        self.joints.push((first, second, times));
        Sequence::Joint(self.joints.len() - 1)
    }

    /// None if it is too long.
    pub fn unfold(&self, run: &[usize]) -> Option<Vec<usize>> {
        let steps = run.iter().map(|&step| (self.transitions[step], 1));
        let mut pending = Vec::from_iter(self.prefix.iter().copied().chain(steps).rev());
        let mut unfolded = Vec::new();
        while let Some((sequence, times)) = pending.pop() {
            if times > 1 {
                pending.push((sequence, times - 1));
            }
            match sequence {
                Sequence::Original(_) if unfolded.len() == MAX_STEPS => return None,
                Sequence::Original(transition) => unfolded.push(transition),
                Sequence::Joint(joint) => {
                    let (first, second, times) = self.joints[joint];
                    pending.extend([(second, times), (first, 1)]);
                }
            }
        }
        Some(unfolded)
    }
}
