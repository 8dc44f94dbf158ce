//! What the fields that were last stored or loaded still hold.

use scoopc_ir::{Expr, FieldId, Var};

/// Keeps the work for each edge constant.
const MAX_ENTRIES: usize = 12;

#[derive(Clone, PartialEq)]
struct Entry {
    object: Var,
    field: FieldId,
    /// A variable or a constant.
    value: Expr,
}

/// Oldest first.
#[derive(Clone, Default)]
pub struct Contents(Vec<Entry>);

impl Contents {
    pub fn get(&self, object: Var, field: FieldId) -> Option<&Expr> {
        let mut entries = self.0.iter();
        entries
            .find(|entry| (entry.object, entry.field) == (object, field))
            .map(|entry| &entry.value)
    }

    pub fn record(&mut self, object: Var, field: FieldId, value: Expr) {
        if !matches!(value, Expr::Apply(..)) {
            if self.0.len() == MAX_ENTRIES {
                self.0.remove(0);
            }
            self.0.push(Entry {
                object,
                field,
                value,
            });
        }
    }

    pub fn forget_var(&mut self, var: Var) {
        self.0
            .retain(|entry| entry.object != var && entry.value != Expr::Var(var));
    }

    /// Forgets the field of every object, since any two may be the same.
    pub fn forget_field(&mut self, field: FieldId) {
        self.0.retain(|entry| entry.field != field);
    }

    pub fn forget_all(&mut self) {
        self.0.clear();
    }

    /// Keeps what `other` confirms, and returns whether anything was lost.
    pub fn merge(&mut self, other: &Contents) -> bool {
        let before = self.0.len();
        self.0.retain(|entry| other.0.contains(entry));
        self.0.len() < before
    }
}
