//! What a report says of the proof.

use crate::Program;
use crate::cover::counted;
use scoopc_flat::Model;
use scoopc_ir::Position;
use scoopc_tar::{Layer, Order, Statistics};
use serde::Serialize;
use std::fmt;

/// Two steps that use a variable in common, and that the proof takes in one order only.
#[derive(Clone, Debug, Serialize)]
pub struct Commutation {
    pub layer: Layer,
    pub steps: [Option<Position>; 2],
}

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub threads: usize,
    pub refinements: usize,
    pub queries: u64,
    /// These and the rest describe the proof, if there is one.
    pub order: Option<Order>,
    pub predicates: usize,
    pub nodes: usize,
    pub commutations: Vec<Commutation>,
}

impl Summary {
    pub(super) fn of(program: &Program, model: &Model, statistics: &Statistics) -> Summary {
        let position = |edge| model.edges[edge].span.map(|span| program.position(span));
        let commutations = (statistics.commuted.iter()).map(|&(layer, edges)| Commutation {
            layer,
            steps: edges.map(position),
        });
        Summary {
            threads: statistics.threads,
            refinements: statistics.refinements,
            queries: statistics.queries,
            order: statistics.order,
            predicates: 0,
            nodes: 0,
            commutations: commutations.collect(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let refinements = counted(self.refinements, "refinement");
        write!(
            f,
            "\n  tar: {}, {refinements}",
            counted(self.threads, "thread")
        )?;
        if let Some(order) = self.order {
            let (predicates, nodes) = (
                counted(self.predicates, "predicate"),
                counted(self.nodes, "node"),
            );
            write!(f, "; {predicates}, {nodes} in the {} order", order.name())?;
        }
        writeln!(f)?;
        for layer in Layer::ALL {
            let count = self
                .commutations
                .iter()
                .filter(|it| it.layer == layer)
                .count();
            if count > 0 {
                writeln!(
                    f,
                    "    {} commutativity: {} of steps",
                    layer.name(),
                    counted(count, "pair")
                )?;
            }
        }
        Ok(())
    }
}
