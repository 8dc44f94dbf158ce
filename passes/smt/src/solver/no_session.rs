//! What a build without Z3 has in place of `session.rs`: types without values.

use super::{Interrupt, Undecided};
use crate::{Term, Terms};

pub enum Canceller {}

impl Canceller {
    pub fn cancel(&self) {
        match *self {}
    }
}

pub enum Session {}

impl Session {
    pub fn new(_: u32, _: &Interrupt) -> Result<Session, Undecided> {
        Err(Undecided::Unavailable(
            "this scoopc was built without it".to_owned(),
        ))
    }

    pub fn set_effort(&mut self, _: u32) {
        match *self {}
    }

    pub fn has_failed(&self) -> bool {
        match *self {}
    }

    pub fn push(&mut self) {
        match *self {}
    }

    pub fn pop(&mut self) {
        match *self {}
    }

    pub fn assert(&mut self, _: &Terms, _: Term) {
        match *self {}
    }

    pub fn assert_bounds(&mut self, _: &Terms, _: Term) {
        match *self {}
    }

    pub fn check(&mut self, _: &Terms, _: &[Term]) -> Option<bool> {
        match *self {}
    }

    pub fn core(&mut self, _: &[Term]) -> Option<Vec<usize>> {
        match *self {}
    }

    pub fn value(&mut self, _: &Terms, _: Term) -> Option<i128> {
        match *self {}
    }
}
