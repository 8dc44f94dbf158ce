//! The graph that formulas are checked on.

/// A graph of states, built as it is asked for. States are dense ids.
pub trait Kripke {
    /// A limit was hit.
    type Stop;

    fn initial(&mut self) -> Result<u32, Self::Stop>;

    /// Appends the state's steps to `out`, which is empty. There is at least one, since final
    /// states loop. It is asked many times, and must give the same steps in the same order.
    fn successors(&mut self, state: u32, out: &mut Vec<Step>) -> Result<(), Self::Stop>;

    /// `atom` is an index into the atoms of the formula or automaton being checked.
    fn holds(&self, state: u32, atom: usize) -> bool;

    /// The sorted actors that are enabled throughout a step yet do not move. A cycle is weakly
    /// fair if no actor is neglected by all its steps. It is asked only under fairness.
    fn neglected(&self, id: u32) -> &[u32];

    /// Called every few thousand states, with the bytes that the check itself is using.
    fn poll(&mut self, extra_bytes: usize) -> Result<(), Self::Stop>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub target: u32,
    /// An id for [`Kripke::neglected`].
    pub neglected: u32,
}

/// A state, and the index among its successors of the step taken from it.
pub type Move = (u32, usize);

/// An infinite run from the initial state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lasso {
    pub prefix: Vec<Move>,
    /// Never empty. It starts where the prefix ends, and its last step leads back there.
    pub cycle: Vec<Move>,
}
