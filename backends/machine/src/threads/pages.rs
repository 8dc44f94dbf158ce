//! An array in pages that its copies share until one is written. To copy, hash or compare it costs
//! only the pages that have changed.

use foldhash::fast::FixedState;
use smallvec::{SmallVec, smallvec};
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

const PAGE: u32 = 128;
const FAN_OUT: u32 = 16;

pub type Cell = u16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Content {
    Page(SmallVec<[Cell; 8]>),
    /// The children, each of so many cells.
    Branch(u32, Box<[Arc<Node>]>),
}

#[derive(Clone, Debug)]
struct Node {
    content: Content,
    digest: OnceLock<u64>,
}

impl Node {
    fn digest(&self) -> u64 {
        *self
            .digest
            .get_or_init(|| FixedState::default().hash_one(&self.content))
    }
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest().hash(state);
    }
}

/// `Arc` compares addresses first, so shared pages are not looked into.
impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        self.digest() == other.digest() && self.content == other.content
    }
}

impl Eq for Node {}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pages {
    len: u32,
    root: Content,
}

impl Pages {
    pub fn filled(cell: Cell, len: u32) -> Pages {
        let (mut root, mut span) = (Content::Page(smallvec![cell; len.min(PAGE) as usize]), PAGE);
        while span < len {
            let child = Arc::new(Node {
                content: root,
                digest: OnceLock::new(),
            });
            let count = len.div_ceil(span).min(FAN_OUT);
            root = Content::Branch(span, vec![child; count as usize].into());
            span = span.saturating_mul(FAN_OUT);
        }
        Pages { len, root }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    /// The cells from this one to the end of its page.
    #[inline]
    fn rest_of_page(&self, mut index: u32) -> &[Cell] {
        let mut content = &self.root;
        loop {
            match content {
                Content::Page(cells) => return &cells[index as usize..],
                Content::Branch(span, children) => {
                    content = &children[(index / span) as usize].content;
                    index %= span;
                }
            }
        }
    }

    #[inline]
    fn rest_of_page_mut(&mut self, mut index: u32) -> &mut [Cell] {
        let mut content = &mut self.root;
        loop {
            match content {
                Content::Page(cells) => return &mut cells[index as usize..],
                Content::Branch(span, children) => {
                    let child = Arc::make_mut(&mut children[(index / *span) as usize]);
                    child.digest.take();
                    (content, index) = (&mut child.content, index % *span);
                }
            }
        }
    }

    #[inline]
    pub fn read(&self, range: Range<u32>) -> SmallVec<[Cell; 8]> {
        let mut cells = SmallVec::new();
        while cells.len() < range.len() {
            let rest = self.rest_of_page(range.start + cells.len() as u32);
            cells.extend_from_slice(&rest[..rest.len().min(range.len() - cells.len())]);
        }
        cells
    }

    /// Takes a cell for each index of the range.
    #[inline]
    pub fn write(&mut self, mut range: Range<u32>, cells: impl IntoIterator<Item = Cell>) {
        let mut cells = cells.into_iter();
        while !range.is_empty() {
            let rest = self.rest_of_page_mut(range.start);
            let count = rest.len().min(range.len());
            for (cell, new) in rest[..count].iter_mut().zip(&mut cells) {
                *cell = new;
            }
            range.start += count as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_agree_with_a_vector_and_copies_stay_apart() {
        let hash = |pages: &Pages| FixedState::default().hash_one(pages);
        for seed in 0..100 {
            let mut random = fastrand::Rng::with_seed(seed);
            let len = random.u32(1..2 << (seed % 13));
            let mut versions = vec![(Pages::filled(0, len), vec![0; len as usize])];
            for _ in 0..20 {
                let (mut pages, mut plain) = versions[random.usize(..versions.len())].clone();
                let start = random.u32(..len);
                let (end, cell) = (random.u32(start..=len.min(start + 300)), random.u16(..2));
                pages.write(start..end, std::iter::repeat(cell));
                plain[start as usize..end as usize].fill(cell);
                for (other, other_plain) in &versions {
                    assert_eq!(other.read(0..len)[..], other_plain[..]);
                    assert_eq!(pages == *other, plain == *other_plain);
                    assert_eq!(hash(&pages) == hash(other), plain == *other_plain);
                }
                versions.push((pages, plain));
            }
        }
    }
}
