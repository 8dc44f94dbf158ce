//! Maps that share their parts, after Okasaki and Gill, "Fast Mergeable Integer Maps" (1998).

use cranelift_entity::EntityRef;
use std::marker::PhantomData;
use std::sync::Arc;

/// A Patricia tree. A copy takes constant time, and to compare or merge two maps costs only as much
/// as they have changed since they were one. So an analysis can keep one for each location.
#[derive(Clone, Debug)]
pub struct PersistentMap<K, V> {
    root: Option<Tree<V>>,
    key: PhantomData<K>,
}

type Tree<V> = Arc<Node<V>>;

#[derive(Debug)]
enum Node<V> {
    Leaf(u32, V),
    /// The keys agree with `prefix` above the bit `mask`, and that bit picks the half.
    Branch {
        prefix: u32,
        mask: u32,
        halves: [Tree<V>; 2],
    },
}

fn bits_above(key: u32, mask: u32) -> u32 {
    key & !(mask | (mask - 1))
}

impl<V> Node<V> {
    /// The prefix and the mask, which is 0 for a leaf.
    fn position(&self) -> (u32, u32) {
        match *self {
            Node::Leaf(key, _) => (key, 0),
            Node::Branch { prefix, mask, .. } => (prefix, mask),
        }
    }

    /// The half of a branch that has room for all keys at a position.
    fn half_for(&self, (key, own_mask): (u32, u32)) -> Option<(usize, &[Tree<V>; 2])> {
        match self {
            Node::Branch {
                prefix,
                mask,
                halves,
            } if *mask > own_mask && bits_above(key, *mask) == *prefix => {
                Some((usize::from(key & mask != 0), halves))
            }
            _ => None,
        }
    }
}

/// Joins two trees of which neither has room for the other.
fn link<V>(a: Tree<V>, b: Tree<V>) -> Tree<V> {
    let (key, other) = (a.position().0, b.position().0);
    let mask = 1 << (key ^ other).ilog2();
    Arc::new(Node::Branch {
        prefix: bits_above(key, mask),
        mask,
        halves: if key & mask == 0 { [a, b] } else { [b, a] },
    })
}

/// A branch with new halves. It is the same one if they are.
fn rebuild<V>(branch: &Tree<V>, new: [Option<Tree<V>>; 2]) -> Option<Tree<V>> {
    match (&**branch, new) {
        (Node::Branch { halves, .. }, [Some(low), Some(high)]) => {
            let is_same = Arc::ptr_eq(&halves[0], &low) && Arc::ptr_eq(&halves[1], &high);
            Some(if is_same {
                branch.clone()
            } else {
                link(low, high)
            })
        }
        (_, [low, high]) => low.or(high),
    }
}

/// What a merge does with the keys that only one side has.
#[derive(Clone, Copy, PartialEq)]
enum Unmatched {
    Kept,
    Dropped,
}

fn merge<V: PartialEq>(
    a: &Tree<V>,
    b: &Tree<V>,
    unmatched: Unmatched,
    combine: &impl Fn(u32, &V, &V) -> Option<V>,
) -> Option<Tree<V>> {
    if Arc::ptr_eq(a, b) {
        return Some(a.clone());
    }
    let alone = |tree: &Tree<V>| (unmatched == Unmatched::Kept).then(|| tree.clone());
    if let Some((side, halves)) = a.half_for(b.position()) {
        let mut new = halves.each_ref().map(alone);
        new[side] = merge(&halves[side], b, unmatched, combine);
        return rebuild(a, new);
    }
    if let Some((side, halves)) = b.half_for(a.position()) {
        let mut new = halves.each_ref().map(alone);
        new[side] = merge(a, &halves[side], unmatched, combine);
        return rebuild(b, new);
    }
    match (&**a, &**b) {
        _ if a.position() != b.position() => Some(link(alone(a)?, alone(b)?)),
        (Node::Leaf(key, own), Node::Leaf(_, other)) => Some(match combine(*key, own, other)? {
            value if value == *own => a.clone(),
            value if value == *other => b.clone(),
            value => Arc::new(Node::Leaf(*key, value)),
        }),
        (Node::Branch { halves, .. }, Node::Branch { halves: others, .. }) => {
            let half = |side: usize| merge(&halves[side], &others[side], unmatched, combine);
            rebuild(a, [half(0), half(1)])
        }
        _ => unreachable!("a leaf and a branch have different masks"),
    }
}

fn without<V>(tree: &Tree<V>, key: u32) -> Option<Tree<V>> {
    let Some((side, halves)) = tree.half_for((key, 0)) else {
        return (tree.position() != (key, 0)).then(|| tree.clone());
    };
    let mut new = halves.clone().map(Some);
    new[side] = without(&halves[side], key);
    rebuild(tree, new)
}

fn are_equal<V: PartialEq>(a: &Tree<V>, b: &Tree<V>) -> bool {
    Arc::ptr_eq(a, b)
        || match (&**a, &**b) {
            (Node::Leaf(key, own), Node::Leaf(other_key, other)) => {
                key == other_key && own == other
            }
            (Node::Branch { halves, .. }, Node::Branch { halves: others, .. }) => {
                are_equal(&halves[0], &others[0]) && are_equal(&halves[1], &others[1])
            }
            _ => false,
        }
}

impl<K, V> Default for PersistentMap<K, V> {
    fn default() -> Self {
        PersistentMap {
            root: None,
            key: PhantomData,
        }
    }
}

impl<K, V: PartialEq> PartialEq for PersistentMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        match (&self.root, &other.root) {
            (Some(a), Some(b)) => are_equal(a, b),
            (a, b) => a.is_none() && b.is_none(),
        }
    }
}

impl<K: EntityRef, V: Clone + PartialEq> PersistentMap<K, V> {
    pub fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    /// Two living maps with the same identity are equal.
    pub fn identity(&self) -> usize {
        self.root
            .as_ref()
            .map_or(0, |root| Arc::as_ptr(root).addr())
    }

    pub fn get(&self, key: K) -> Option<&V> {
        let (mut tree, key) = (self.root.as_ref()?, key.index() as u32);
        loop {
            match &**tree {
                Node::Leaf(own, value) => return (*own == key).then_some(value),
                Node::Branch { mask, halves, .. } => tree = &halves[usize::from(key & mask != 0)],
            }
        }
    }

    pub fn insert(&mut self, key: K, value: V) {
        let leaf = Some(Arc::new(Node::Leaf(key.index() as u32, value)));
        self.merge(&leaf, Unmatched::Kept, |_, _, new| Some(new.clone()));
    }

    pub fn remove(&mut self, key: K) {
        self.root = (self.root.as_ref()).and_then(|root| without(root, key.index() as u32));
    }

    /// Keeps the keys of either map, and returns whether this one has changed. To combine a value
    /// with itself must give that value.
    pub fn union_with(&mut self, other: &Self, combine: impl Fn(&V, &V) -> V) -> bool {
        self.merge(&other.root, Unmatched::Kept, |_, a, b| Some(combine(a, b)))
    }

    /// Likewise, for the keys of both maps for which `combine` gives a value.
    pub fn intersect_with(
        &mut self,
        other: &Self,
        combine: impl Fn(K, &V, &V) -> Option<V>,
    ) -> bool {
        self.merge(&other.root, Unmatched::Dropped, |key, a, b| {
            combine(K::new(key as usize), a, b)
        })
    }

    fn merge(
        &mut self,
        other: &Option<Tree<V>>,
        unmatched: Unmatched,
        combine: impl Fn(u32, &V, &V) -> Option<V>,
    ) -> bool {
        let before = self.identity();
        let merged = match (&self.root, other) {
            (Some(a), Some(b)) => merge(a, b, unmatched, &combine),
            (a, b) if unmatched == Unmatched::Kept => a.as_ref().or(b.as_ref()).cloned(),
            _ => None,
        };
        self.root = merged;
        self.identity() != before
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        let mut pending = smallvec::SmallVec::<[_; 8]>::from_iter(&self.root);
        std::iter::from_fn(move || {
            loop {
                match &**pending.pop()? {
                    Node::Leaf(key, value) => return Some((K::new(*key as usize), value)),
                    Node::Branch { halves, .. } => pending.extend(halves.iter().rev()),
                }
            }
        })
    }
}
