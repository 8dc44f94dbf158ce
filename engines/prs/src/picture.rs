//! Terms for people: on one line, or drawn as a cactus stack.

use scoopc_ir::prs::{Cactus, FrameId, Prs};
use std::fmt::Write;

/// A larger term is shown only near its last change.
const MAX_ATOMS: usize = 40;
const MAX_OPERANDS: usize = 8;
/// A larger cactus shows its first and its last frames.
const FIRST_FRAMES: usize = 10;
const LAST_FRAMES: usize = 30;
const MAX_INDENT: usize = 16;

/// The processes that run directly in a frame.
fn processes(prs: &Prs, cactus: &Cactus, frame: FrameId) -> Vec<String> {
    let name = |(atom, count)| match (&prs.points[atom].name, count) {
        (name, 1) => name.clone(),
        (name, _) => format!("{count} × {name}"),
    };
    let mut names: Vec<String> = cactus
        .atoms(frame)
        .take(MAX_OPERANDS + 1)
        .map(name)
        .collect();
    if let Some(extra) = names.get_mut(MAX_OPERANDS) {
        *extra = "…".to_owned();
    }
    names
}

pub fn line(prs: &Prs, cactus: &Cactus, near: FrameId) -> String {
    if let Some(term) = cactus.term(MAX_ATOMS) {
        return prs.show(&term);
    }
    let elided = cactus.children(near).next().map(|_| "…".to_owned());
    let operands = Vec::from_iter(elided.into_iter().chain(processes(prs, cactus, near)));
    match cactus.parent(near) {
        None => operands.join(" ∥ "),
        Some(_) => format!(
            "… ({}).{} …",
            operands.join(" ∥ "),
            prs.show(cactus.rest(near))
        ),
    }
}

/// A line for each frame, under the frame that waits for it.
pub fn cactus_stack(prs: &Prs, cactus: &Cactus) -> String {
    let frames: Vec<(FrameId, usize)> = cactus.frames().collect();
    let hidden = FIRST_FRAMES..frames.len().saturating_sub(LAST_FRAMES);
    let mut has_later_sibling = [false; MAX_INDENT + 1];
    let mut text = String::new();
    for (index, &(frame, depth)) in frames.iter().enumerate() {
        let (depth, parent) = (depth.min(MAX_INDENT), cactus.parent(frame));
        let youngest = parent.and_then(|parent| cactus.children(parent).next_back());
        has_later_sibling[depth] = youngest != Some(frame);
        if hidden.contains(&index) {
            if index == hidden.start {
                writeln!(text, "  … {} frames …", hidden.len()).ok();
            }
            continue;
        }
        let branch = |level: usize| match (level == depth, has_later_sibling[level]) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        };
        let branches: String = (1..=depth).map(branch).collect();
        let running = processes(prs, cactus, frame).join(" ∥ ");
        let gap = if running.is_empty() { "" } else { " " };
        write!(text, "  {branches}[{gap}{running} ]").ok();
        if parent.is_some() {
            write!(text, " then {}", prs.show(cactus.rest(frame))).ok();
        }
        text.push('\n');
    }
    text
}
