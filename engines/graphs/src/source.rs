//! The states of any input, as a checker that is written in LMNtal sees them.

use scoopc_engine::{GraphInput, Limits};
use scoopc_rewrite::Source;
use scoopc_temporal::{Atom, Model};

/// What the module `input` gives access to.
pub struct Guest<'a> {
    pub model: &'a mut dyn Model,
    /// The atoms that the model was made for, with their names.
    pub propositions: &'a [(String, Atom)],
    /// An LMNtal program is also there as rules.
    pub rules: Option<&'a GraphInput>,
    pub limits: &'a Limits,
}

impl Guest<'_> {
    fn require_known(&self, state: u32) -> Result<(), String> {
        if u64::from(state) < self.model.statistics().states {
            Ok(())
        } else {
            Err("`input` was asked about a state that it has not given".to_owned())
        }
    }
}

impl Source for Guest<'_> {
    fn successors(&mut self, state: u32) -> Result<Vec<u32>, String> {
        self.require_known(state)?;
        let mut targets = Vec::new();
        match self.model.successors(state, &mut targets) {
            Ok(None) => Ok(targets),
            Ok(Some(limit)) | Err(limit) => Err(self.limits.reason(&limit).to_string()),
        }
    }

    fn holds(&mut self, state: u32, name: &str) -> Result<bool, String> {
        self.require_known(state)?;
        let mut propositions = self.propositions.iter().enumerate();
        let defined = propositions.find(|(_, (known, _))| known == name);
        match (defined.map(|(index, (_, atom))| (index, atom)), name) {
            (Some((_, Atom::Deadlock)), _) | (None, "deadlock") => {
                Ok(self.successors(state)?.is_empty() && self.model.is_deadlock(state))
            }
            (Some((_, Atom::Terminated)), _) | (None, "terminated") => {
                Ok(self.successors(state)?.is_empty() && self.model.has_terminated(state))
            }
            (Some((index, _)), _) => {
                let truth = self.model.holds(state, index);
                truth.map_err(|limit| self.limits.reason(&limit).to_string())
            }
            (None, _) => Err(format!(
                "the proposition `{name}` is not defined: give it in a file after `--psym`"
            )),
        }
    }
}
