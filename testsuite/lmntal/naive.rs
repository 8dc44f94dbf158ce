//! The naive twin of the rewriter: small graphs, a few fixed rules, and a canonical form that
//! tries every order of the nodes.

use fastrand::Rng;
use std::collections::BTreeSet;

/// What [`Graph::successors`] does.
pub const RULES: &str = "
    a(X, Y) :- b(Y, X).
    b(X, Y), b(Z, W) :- b(X, W), b(Z, Y).
    {b(X, Y), $p} :- a(X, Y), {$p}.
    a(X, Y), {$p} :- {b(X, Y), $p}.
    h(A, X), h(B, Y) :- hlink(A), hlink(B) | h(A, X), h(B, Y), A >< B.
    h(A, X), {$p} :- {h(A, X), $p}.";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Membrane,
    A,
    B,
    /// Its first link is a hyperlink.
    H,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    name: Name,
    parent: Option<usize>,
    links: Vec<Link>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    Plain(usize),
    Hyper(usize),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Graph(Vec<Node>);

impl Graph {
    /// `holders` is the even number of atoms with a hyperlink.
    pub fn random(rng: &mut Rng, [membranes, binary, holders]: [usize; 3]) -> Graph {
        let mut ends: Vec<Link> = (0..2 * binary + holders)
            .map(|end| Link::Plain(end / 2))
            .collect();
        rng.shuffle(&mut ends);
        let node = |index: usize| {
            let (name, links) = if index < membranes {
                (Name::Membrane, Vec::new())
            } else if index < membranes + binary {
                let name = if rng.u8(..4) == 0 { Name::B } else { Name::A };
                (name, ends.split_off(ends.len() - 2))
            } else {
                (
                    Name::H,
                    vec![Link::Hyper(rng.usize(..3)), ends.pop().unwrap()],
                )
            };
            let parent = rng.usize(..=index.min(membranes)).checked_sub(1);
            Node {
                name,
                parent,
                links,
            }
        };
        Graph((0..membranes + binary + holders).map(node).collect())
    }

    /// Its nodes come in a random order, and its links get other names.
    pub fn text(&self, rng: &mut Rng) -> String {
        let mut names: Vec<usize> = (0..2 * self.0.len() + 3).collect();
        rng.shuffle(&mut names);
        self.contents(None, &names, rng)
    }

    fn contents(&self, parent: Option<usize>, names: &[usize], rng: &mut Rng) -> String {
        let link = |link| match link {
            Link::Plain(number) => format!("L{}", names[number]),
            Link::Hyper(number) => format!("!H{}", names[number]),
        };
        let mut parts = Vec::new();
        for (index, node) in self
            .0
            .iter()
            .enumerate()
            .filter(|(_, node)| node.parent == parent)
        {
            let links = Vec::from_iter(node.links.iter().copied().map(link)).join(", ");
            parts.push(match node.name {
                Name::Membrane => format!("{{{}}}", self.contents(Some(index), names, rng)),
                Name::A => format!("a({links})"),
                Name::B => format!("b({links})"),
                Name::H => format!("h({links})"),
            });
        }
        rng.shuffle(&mut parts);
        parts.join(", ")
    }

    pub fn canonical(&self) -> Graph {
        self.least_after(&mut Vec::new())
    }

    /// The least over all orders that start so, and that sort the nodes by name.
    fn least_after(&self, order: &mut Vec<usize>) -> Graph {
        let rest = Vec::from_iter((0..self.0.len()).filter(|index| !order.contains(index)));
        let Some(name) = rest.iter().map(|&index| self.0[index].name).min() else {
            return self.reordered(order);
        };
        let go_on = |index| {
            order.push(index);
            (self.least_after(order), order.pop()).0
        };
        let candidates = rest.into_iter().filter(|&index| self.0[index].name == name);
        candidates.map(go_on).min().unwrap()
    }

    fn reordered(&self, order: &[usize]) -> Graph {
        let mut nodes = Vec::from_iter(order.iter().map(|&index| self.0[index].clone()));
        let mut seen = indexmap::IndexSet::<(bool, usize)>::new();
        for node in &mut nodes {
            node.parent = node
                .parent
                .and_then(|old| order.iter().position(|&index| index == old));
            for link in &mut node.links {
                *link = match *link {
                    Link::Plain(old) => Link::Plain(seen.insert_full((false, old)).0),
                    Link::Hyper(old) => Link::Hyper(seen.insert_full((true, old)).0),
                };
            }
        }
        Graph(nodes)
    }

    /// Whether all links of an atom lead out of a membrane, as the free links of a pattern must.
    fn leaves(&self, atom: usize, membrane: usize) -> bool {
        let is_inside = |node: &&Node| {
            std::iter::successors(node.parent, |&index| self.0[index].parent)
                .any(|ancestor| ancestor == membrane)
        };
        let ends = self.0.iter().filter(is_inside).flat_map(|node| &node.links);
        ends.filter(|link| self.0[atom].links.contains(link))
            .count()
            == 2
            && self.0[atom].links[0] != self.0[atom].links[1]
    }

    fn successors(&self) -> BTreeSet<Graph> {
        let mut all = BTreeSet::new();
        let mut step = |change: &dyn Fn(&mut Vec<Node>)| {
            let mut next = self.clone();
            change(&mut next.0);
            all.insert(next.canonical());
        };
        for (i, first) in self
            .0
            .iter()
            .enumerate()
            .filter(|(_, node)| node.parent.is_none())
        {
            if first.name == Name::A {
                step(&|nodes| {
                    nodes[i].name = Name::B;
                    nodes[i].links.reverse();
                });
            }
            for (j, second) in self.0.iter().enumerate().filter(|&(j, _)| j != i) {
                match (first.name, second.name, second.parent) {
                    (Name::B, Name::B, None) => step(&|nodes| {
                        nodes[i].links[1] = second.links[1];
                        nodes[j].links[1] = first.links[1];
                    }),
                    (Name::Membrane, Name::B, Some(parent)) if parent == i && self.leaves(j, i) => {
                        step(&|nodes| (nodes[j].name, nodes[j].parent) = (Name::A, None));
                    }
                    (Name::A, Name::Membrane, None) => {
                        step(&|nodes| (nodes[i].name, nodes[i].parent) = (Name::B, Some(j)));
                    }
                    (Name::H, Name::Membrane, None) => step(&|nodes| nodes[i].parent = Some(j)),
                    (Name::H, Name::H, None) => step(&|nodes| {
                        let links = nodes.iter_mut().flat_map(|node| &mut node.links);
                        links
                            .filter(|link| **link == second.links[0])
                            .for_each(|link| *link = first.links[0]);
                    }),
                    _ => {}
                }
            }
        }
        all
    }

    /// States, transitions and final states under [`RULES`].
    pub fn counts(&self) -> [u64; 3] {
        let mut pending = vec![self.canonical()];
        let mut seen = BTreeSet::from_iter(pending.clone());
        let mut transitions = 0;
        let mut finals = 0;
        while let Some(graph) = pending.pop() {
            let successors = graph.successors();
            transitions += successors.len();
            finals += usize::from(successors.is_empty());
            pending.extend(
                successors
                    .into_iter()
                    .filter(|next| seen.insert(next.clone())),
            );
        }
        [seen.len(), transitions, finals].map(|count| count as u64)
    }
}
