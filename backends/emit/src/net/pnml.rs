//! Place/transition nets in PNML (ISO/IEC 15909-2).

use super::builder::{Names, identifier};
use super::{Refusal, plain};
use scoopc_ir::net::Net;
use std::fmt::{self, Display, Write};

const GRAMMAR: &str = "http://www.pnml.org/version-2009/grammar";

/// A name that is no XML id is changed in the `id`, and kept in the `name`.
pub fn pnml(net: &Net) -> Result<impl Display, Refusal> {
    if !net.is_monotone() {
        return Err("it has upper bounds, and place/transition nets have no inhibitor arcs".into());
    }
    let mut builder = plain::encode(net, Names::default(), |name| identifier(name, &['-', '.']))?;
    let [net_id, page_id] =
        ["net", "page"].map(|preferred_name| builder.names.fresh(preferred_name));
    let sides = builder
        .transitions
        .iter()
        .map(|t| t.pre.len() + t.post.len());
    let arc_ids: Vec<_> = (0..sides.sum())
        .map(|_| builder.names.fresh("arc"))
        .collect();
    Ok(fmt::from_fn(move |f| {
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(f, r#"<pnml xmlns="{GRAMMAR}/pnml">"#)?;
        writeln!(f, r#" <net id="{net_id}" type="{GRAMMAR}/ptnet">"#)?;
        writeln!(f, "  {}", annotation("name", "scoopc"))?;
        for line in &net.notes.header {
            let tool = r#"toolspecific tool="scoopc" version="1""#;
            writeln!(f, "  <{tool}>{}</toolspecific>", annotation("note", line))?;
        }
        writeln!(f, r#"  <page id="{page_id}">"#)?;
        for &place in &builder.places {
            let (id, remark) = (builder.name(place), builder.remark(place));
            let name = annotation("name", remark.as_deref().unwrap_or(id));
            write!(f, r#"   <place id="{id}">{name}"#)?;
            if let count @ 1.. = builder.initial.most.get(place) {
                annotation("initialMarking", &count.to_string()).fmt(f)?;
            }
            writeln!(f, "</place>")?;
        }
        let mut arc_ids = arc_ids.iter();
        for (index, transition) in builder.transitions.iter().enumerate() {
            let id = transition.name.as_deref().unwrap_or_default();
            let former = net.transitions.get(index).and_then(|t| t.name.as_deref());
            let name = annotation("name", former.unwrap_or(id));
            writeln!(f, r#"   <transition id="{id}">{name}</transition>"#)?;
            let inputs = transition.pre.iter().map(|(p, n)| (builder.name(p), id, n));
            let outputs = transition
                .post
                .iter()
                .map(|(p, n)| (id, builder.name(p), n));
            for ((source, target, weight), id) in inputs.chain(outputs).zip(&mut arc_ids) {
                write!(
                    f,
                    r#"   <arc id="{id}" source="{source}" target="{target}">"#
                )?;
                if weight > 1 {
                    annotation("inscription", &weight.to_string()).fmt(f)?;
                }
                writeln!(f, "</arc>")?;
            }
        }
        writeln!(f, "  </page>\n </net>\n</pnml>")
    }))
}

fn annotation(tag: &str, text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "<{tag}><text>")?;
        text.chars().try_for_each(|character| match character {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            // XML has no way to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => f.write_char(' '),
            _ => f.write_char(character),
        })?;
        write!(f, "</text></{tag}>")
    })
}
