//! What only reports need of a program: call stacks as the source has them, and the types of blocks.

use crate::{FileId, Loc, ProcId, Program, Shape, Span, StackFrame};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A deeper stack keeps its innermost frames.
const MAX_FRAMES: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugInfo {
    /// An inlined body has copies of its files, since spans are what all passes keep.
    inlined: BTreeMap<FileId, InlinedCall>,
    /// By the place of a call whose untyped result is converted at once.
    pub allocation_types: BTreeMap<Span, RecordType>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct InlinedCall {
    original: FileId,
    callee: ProcId,
    site: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordType {
    /// Empty if it has none.
    pub name: String,
    pub size: u32,
    pub shape: Arc<Shape>,
    /// Whether the size is a sum, so that the block is one record with more behind it, and no array.
    pub has_tail: bool,
}

impl DebugInfo {
    /// For each inlined body: the file that its spans have, and the procedure that it is a copy of.
    pub fn inlined_copies(&self) -> impl Iterator<Item = (FileId, ProcId)> {
        self.inlined.iter().map(|(&file, call)| (file, call.callee))
    }

    /// The span as it was before any inlining.
    pub fn original(&self, span: Span) -> Span {
        let call = self.inlined.get(&span.file);
        let file = call.map_or(span.file, |call| call.original);
        Span { file, ..span }
    }
}

impl Program {
    /// What stands for one of a callee's files in the copy that is inlined at `site`.
    pub fn file_of_inlined(&mut self, file: FileId, callee: ProcId, site: Span) -> FileId {
        let call = match self.debug_info.inlined.get(&file).copied() {
            None => InlinedCall {
                original: file,
                callee,
                site,
            },
            Some(inner) => InlinedCall {
                site: Span {
                    file: self.file_of_inlined(inner.site.file, callee, site),
                    ..inner.site
                },
                ..inner
            },
        };
        let copy = self.files.push(self.files[file].clone());
        self.debug_info.inlined.insert(copy, call);
        copy
    }

    /// The places in the user's code that frames stand at, with those of inlined calls. Both lists
    /// start from the innermost.
    pub fn users_frames(&self, frames: impl Iterator<Item = (ProcId, Loc)>) -> Vec<(ProcId, Span)> {
        let mut places = Vec::new();
        for (id, loc) in frames {
            let proc = &self.procs[id];
            let span = proc.locations[loc].edges.first().map(|edge| edge.span);
            let span = span.or(proc.routine.map(|routine| self.routines[routine].span));
            let Some(mut span) = span.filter(|&span| self.is_users(span)) else {
                continue;
            };
            // What the compiler has put around a call is no frame of the user's.
            if proc.routine.is_none() && !places.is_empty() {
                continue;
            }
            while let Some(call) = self.debug_info.inlined.get(&span.file) {
                places.push((call.callee, self.debug_info.original(span)));
                span = call.site;
            }
            places.push((id, span));
            if places.len() >= MAX_FRAMES {
                break;
            }
        }
        places
    }

    pub fn call_stack(&self, places: &[(ProcId, Span)]) -> Vec<StackFrame> {
        let frame = |&(proc, span): &(ProcId, Span)| StackFrame {
            function: self.procs[proc].name.clone(),
            position: self.position(span),
        };
        places.iter().map(frame).collect()
    }
}
