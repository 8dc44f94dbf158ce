//! The macros of a program that `-D` can set, and that stand for numbers.

use crate::c_flags::Flags;
use scoopc_ir::Constant;

/// The name and the first two words of a directive.
fn directive(line: &str) -> Option<[&str; 3]> {
    let mut words = line.trim_start().strip_prefix('#')?.split_whitespace();
    Some([(); 3].map(|()| words.next().unwrap_or_default()))
}

/// Those whose one definition comes directly after its `#ifndef`, with the values that they have
/// under the flags.
pub fn constants(texts: &[&str], flags: &Flags) -> Vec<Constant> {
    let directives = Vec::from_iter(
        texts
            .iter()
            .flat_map(|text| text.lines())
            .filter_map(directive),
    );
    let mut definitions = std::collections::HashMap::<&str, usize>::new();
    for [_, name, _] in directives
        .iter()
        .filter(|words| matches!(words[0], "define" | "undef"))
    {
        *definitions.entry(name).or_default() += 1;
    }
    let constant = |pair: &[[&str; 3]]| match *pair {
        [["ifndef", tested, _], ["define", name, default]]
            if tested == name && !name.starts_with('_') && definitions[name] == 1 =>
        {
            let value = flags.value_of_macro(name).unwrap_or(default).parse().ok()?;
            Some(Constant {
                name: name.to_owned(),
                value,
            })
        }
        _ => None,
    };
    directives.windows(2).filter_map(constant).collect()
}
