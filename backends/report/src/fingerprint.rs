//! What tells a finding from others, and stays when the code around it changes.

use crate::finding::{Finding, Party, without_numbers};
use crate::quote::Quoter;
use crate::set_aside::split_comment;
use scoopc_ir::{Kind, Position, StackFrame};
use sha2::{Digest, Sha256};
use std::collections::{BTreeSet, HashMap};

/// Enough to see past `xmalloc` and a constructor.
const FRAMES_OF_ALLOCATION: usize = 3;

/// The file's name and the line's code, without white space and comments.
fn line(position: &Position, quoter: &Quoter) -> String {
    let code = match quoter.line(&position.file, position.line) {
        Some(line) => String::from_iter(
            split_comment(line.text, &position.file)
                .0
                .split_whitespace(),
        ),
        None => position.line.to_string(),
    };
    let file = position.file.rsplit(['/', '\\']).next().unwrap_or_default();
    format!("{file}\n{code}\n")
}

fn frames(stack: &[StackFrame], depth: usize, quoter: &Quoter) -> String {
    let frame = |it: &StackFrame| format!("{}\n{}", it.function, line(&it.position, quoter));
    stack.iter().take(depth).map(frame).collect()
}

pub(crate) fn of(finding: &Finding, quoter: &Quoter) -> String {
    let waits = finding.waits.iter().map(|it| (&it.processor, &it.waits));
    let waits = HashMap::<_, _>::from_iter(waits);
    let part = |party: &Party| {
        let stack = frames(&party.state.stack, finding.kind.telling_frames(), quoter);
        let awaited = waits.get(&party.processor).map(|it| without_numbers(it));
        line(&party.position, quoter) + &stack + &awaited.unwrap_or_default()
    };
    let mut digest = Sha256::new_with_prefix(finding.kind.name());
    for part in BTreeSet::from_iter(finding.principals().into_iter().map(part)) {
        digest.update(part);
    }
    match (&finding.object, finding.kind) {
        (Some(object), _) => {
            digest.update(without_numbers(&object.name));
            digest.update(frames(&object.allocated_at, FRAMES_OF_ALLOCATION, quoter));
        }
        (None, Kind::Assertion | Kind::Contract | Kind::VoidCall | Kind::Overflow) => {
            digest.update(&finding.message)
        }
        (None, _) => {}
    }
    format!("{:.16x}", digest.finalize())
}
