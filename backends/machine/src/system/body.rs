//! A region as the search stores it: bytes that name no other region, and links that do.

use crate::decision::Choice;
use crate::region::{Backlog, Pause, Region, RegionId};
use cranelift_entity::EntityRef;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use scoopc_search::{Activity, Component, Link, Role, Slot};
use std::hash::{Hash, Hasher};

#[derive(PartialEq, Eq)]
pub struct Body {
    /// The region, in which 0 stands for itself and n for the target of its nth link.
    bytes: Box<[u8]>,
    pub(super) role: Role,
}

impl Hash for Body {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes.hash(state);
    }
}

impl Body {
    /// `region` is compact.
    pub(super) fn encode(id: RegionId, mut region: Region, counts: Vec<u32>) -> Component<Body> {
        let mut links = IndexSet::<Link, FixedState>::default();
        region.rename(|other, port| {
            if other == id {
                0
            } else {
                1 + links
                    .insert_full(Link {
                        slot: Slot::from_u32(other),
                        port,
                    })
                    .0 as RegionId
            }
        });
        let bytes = postcard::to_extend(&region, Vec::with_capacity(256))
            .expect("a vector takes any bytes");
        let role = Role {
            activity: activity(&region),
            busy: region.is_executing() || region.backlog() != Backlog::None,
            pinned: !region.observed.is_empty(),
            ports: (0..region.heap.exported.len() as u32)
                .filter(|&port| region.heap.is_exported(port))
                .collect(),
            counts,
        };
        Component {
            body: Body {
                bytes: bytes.as_slice().into(),
                role,
            },
            links: links.into_iter().collect(),
        }
    }

    pub(super) fn decode(&self, id: RegionId, links: &[Link]) -> Region {
        let mut region: Region =
            postcard::from_bytes(&self.bytes).expect("the bytes are those of a region");
        region.rename(|link, _| {
            link.checked_sub(1)
                .map_or(id, |link| links[link as usize].slot.as_u32())
        });
        region
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }
}

fn activity(region: &Region) -> Activity {
    let place = region
        .processor
        .frames
        .last()
        .map(|top| (top.proc.index() as u64) << 32 | top.loc.index() as u64);
    match region.processor.pause {
        Pause::Dormant if region.is_executing() => Activity::Waiting,
        Pause::Dormant => Activity::Idle,
        Pause::Runnable | Pause::Deciding(Choice::Input(_)) => Activity::Independent,
        Pause::Deciding(_) => Activity::Ready {
            site: place.unwrap_or(u64::MAX),
        },
    }
}
