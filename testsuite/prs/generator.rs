//! Seeded systems of services.

use fastrand::Rng;

struct Generator {
    random: Rng,
    is_async: Vec<bool>,
    /// One in this many syncs has no fork of its own before it.
    recklessness: u32,
    labels: u32,
}

impl Generator {
    fn block(&mut self, depth: u32) -> String {
        let (mut text, mut forked) = (String::new(), Vec::new());
        for _ in 0..self.random.u32(1..=3) {
            let callee = self.random.usize(..self.is_async.len());
            let is_reckless = self.is_async[callee] && self.random.u32(..self.recklessness) == 0;
            let statement = match self.random.u32(..12) {
                0..=1 if depth > 0 => format!("while (*) {{ {} }}", self.block(depth - 1)),
                2..=3 if depth > 0 => format!("if (*) {{ {} }}", self.block(depth - 1)),
                4 if depth > 0 => {
                    let [first, second] = [(); 2].map(|()| self.block(depth - 1));
                    format!("if (*) {{ {first} }} else {{ {second} }}")
                }
                5 if self.random.u32(..3) == 0 => "return;".to_owned(),
                _ if is_reckless => format!("sync p{callee};"),
                6..=8 if !forked.is_empty() => format!("sync p{};", forked.swap_remove(0)),
                _ => {
                    if self.is_async[callee] {
                        forked.push(callee);
                    }
                    format!("p{callee}();")
                }
            };
            self.labels += 1;
            text += &format!("l{}: {statement} ", self.labels);
        }
        text
    }
}

/// A small system with recursion, forks in loops, and syncs that may take a sibling's result.
/// Its statements have the labels `l1`, `l2` and so on.
pub fn random_system(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let count = random.usize(2..=5);
    let mut generator = Generator {
        is_async: (0..count).map(|n| n == 0 || random.bool()).collect(),
        recklessness: random.u32(2..=16),
        random,
        labels: 0,
    };
    let mut text = format!("service S {{\nproc main() {{ {} }}\n", generator.block(2));
    for (index, is_async) in generator.is_async.clone().into_iter().enumerate() {
        let prefix = if is_async { "async " } else { "" };
        let depth = index.min(2) as u32;
        let body = match (index, generator.random.u32(..3)) {
            (0, 0) => "skip;".to_owned(),
            _ => generator.block(depth),
        };
        text += &format!("{prefix}proc p{index}() {{ if (*) {{ return; }} {body} }}\n");
    }
    text + "}"
}
