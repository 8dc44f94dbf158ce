//! The type graph, from its text in `rules/types.txt`.

use crate::gxl::Gxl;
use indexmap::IndexSet;
use std::io::{self, Write};

pub(crate) const NAME: &str = "types";

pub(crate) fn write(out: &mut dyn Write) -> io::Result<()> {
    let mut gxl = Gxl::begin(out, NAME, "type")?;
    let mut declared = IndexSet::new();
    let lines = include_str!("../rules/types.txt").lines();
    for line in lines.filter(|line| !line.starts_with('#')) {
        let mut words = line.split_whitespace().filter(|word| *word != "<");
        let Some(name) = words.next() else { continue };
        if declared.insert(name) {
            gxl.node(name, format_args!("type:{name}"))?;
        }
        for word in words {
            if let Some(flag) = word.strip_prefix('+') {
                gxl.label(name, format_args!("flag:{flag}"))?;
            } else if let Some((edge, target)) = word.split_once("->") {
                gxl.edge(name, edge, target)?;
            } else if let Some((attribute, sort)) = word.split_once(':') {
                gxl.label(name, format_args!("{sort}:{attribute}"))?;
            } else {
                gxl.edge(name, "sub:", word)?;
            }
        }
    }
    gxl.end()
}
