//! A system whose whole state is one body. Caching its steps in every process would cost each as
//! much as the whole search, so its states travel as bytes.

use super::{Post, Share, out_of_step, sweep};
use crate::space::Space;
use crate::strings::Strings;
use crate::{
    Component, Effect, Limit, Monitor, Move, Options, Outcome, Statistics, Trace, TransitionSystem,
    Violation,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Turns bodies into bytes and back.
pub struct Codec<Body> {
    encode: fn(&Body) -> Vec<u8>,
    decode: fn(&[u8]) -> Option<Body>,
}

impl<Body: Serialize + DeserializeOwned> Codec<Body> {
    /// Bodies must serialise alike just if they are equal.
    pub fn serde() -> Codec<Body> {
        Codec {
            encode: |body| postcard::to_stdvec(body).expect("a body is plain data"),
            decode: |bytes| postcard::from_bytes(bytes).ok(),
        }
    }
}

struct Encoded<'s, S: TransitionSystem> {
    system: &'s S,
    codec: Codec<S::Body>,
    states: Strings,
}

impl<S: TransitionSystem> Encoded<'_, S> {
    fn moves(&self, state: u32) -> Result<Vec<Move<S>>, Limit> {
        let body = (self.codec.decode)(self.states.get(state)).ok_or_else(out_of_step)?;
        let links = Vec::new();
        let space = Space::starting_at(self.system, vec![Component { body, links }]);
        Ok(space
            .compute_in(&space.initial, space.initial[0])
            .moves
            .moves)
    }

    fn target(&self, step: &Move<S>) -> Option<Vec<u8>> {
        match &step.effect {
            Effect::Write(writes) if let [(_, only)] = &writes[..] => {
                Some((self.codec.encode)(&only.body))
            }
            _ => None,
        }
    }

    fn trace(&self, path: &[u32]) -> Result<Trace<S>, Limit> {
        let mut labels = Vec::new();
        for (index, &state) in path.iter().enumerate() {
            let next = path.get(index + 1).map(|&next| self.states.get(next));
            for step in self.moves(state)? {
                if let (Effect::Fault(fault), None) = (&step.effect, next) {
                    labels.push(step.label);
                    let violation = Violation::Fault(fault.clone());
                    return Ok(Trace { labels, violation });
                } else if next.is_some() && self.target(&step).as_deref() == next {
                    labels.push(step.label);
                    break;
                }
            }
        }
        Err(out_of_step())
    }
}

fn post_code(code: &[u8], post: &mut Post) {
    post.send(post.owner(Strings::hash(code)), code);
}

impl<S: TransitionSystem> Share for Encoded<'_, S> {
    fn start(&mut self, post: &mut Post) -> Result<(), Limit> {
        post_code(&(self.codec.encode)(&self.system.initial()[0].body), post);
        Ok(())
    }

    fn expand(&mut self, state: u32, post: &mut Post, _: &dyn Monitor) -> Result<bool, Limit> {
        let mut unsupported = None;
        for step in self.moves(state)? {
            match &step.effect {
                Effect::Fault(_) => return Ok(true),
                Effect::Unsupported(clause) => {
                    unsupported = Some(Limit::Unsupported(clause.clone()))
                }
                Effect::Sampled(clause) => unsupported = Some(Limit::Sampled(clause.clone())),
                _ => post_code(&self.target(&step).ok_or_else(out_of_step)?, post),
            }
        }
        unsupported.map_or(Ok(false), Err)
    }

    fn admit(&mut self, _: usize, code: &[u8]) -> Result<u32, Limit> {
        Ok(self.states.intern(code))
    }

    fn code(&mut self, state: u32) -> Result<Vec<u8>, Limit> {
        Ok(self.states.get(state).to_vec())
    }
}

/// Looks for faults, and not for deadlocks.
pub(crate) fn search_encoded<S: TransitionSystem>(
    (system, codec): (&S, Codec<S::Body>),
    options: &Options,
    statistics: &mut Statistics,
    monitor: &dyn Monitor,
) -> Outcome<S> {
    let states = Strings::default();
    let mut share = Encoded {
        system,
        codec,
        states,
    };
    let path = sweep(&mut share, (true, options.max_depth), statistics, monitor);
    match path.and_then(|path| path.map(|path| share.trace(&path)).transpose()) {
        Ok(None) => Outcome::Exhausted,
        Ok(Some(trace)) => Outcome::Violated(trace),
        Err(limit) => Outcome::Incomplete(limit),
    }
}
