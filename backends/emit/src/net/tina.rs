//! Tina's `.net` files.

use super::builder::{Names, header, one_line};
use super::{Refusal, plain};
use scoopc_ir::net::{Marking, Net};
use std::fmt::{self, Display, Write};

const KEYWORDS: [&str; 6] = ["net", "pl", "tr", "lb", "nt", "pr"];

/// Upper bounds become inhibitor arcs.
pub fn tina(net: &Net) -> Result<impl Display, Refusal> {
    let builder = plain::encode(net, Names::default(), one_line)?;
    Ok(fmt::from_fn(move |f| {
        writeln!(f, "{}net scoopc", header(net))?;
        for &place in &builder.places {
            if let Some(note) = net.notes.places.get(&place) {
                writeln!(f, "# {}", one_line(note))?;
            }
            write!(f, "pl {}", quoted(builder.name(place)))?;
            match builder.initial.most.get(place) {
                0 => writeln!(f)?,
                count => writeln!(f, " ({count})")?,
            }
        }
        let arcs = |f: &mut fmt::Formatter, side: &Marking| {
            side.iter().try_for_each(|(place, weight)| match weight {
                1 => write!(f, " {}", quoted(builder.name(place))),
                _ => write!(f, " {}*{weight}", quoted(builder.name(place))),
            })
        };
        for transition in &builder.transitions {
            write!(
                f,
                "tr {}",
                quoted(transition.name.as_deref().unwrap_or_default())
            )?;
            arcs(f, &transition.pre)?;
            for &(place, most) in &transition.at_most {
                write!(
                    f,
                    " {}?-{}",
                    quoted(builder.name(place)),
                    u64::from(most) + 1
                )?;
            }
            f.write_str(" ->")?;
            arcs(f, &transition.post)?;
            writeln!(f)?;
        }
        Ok(())
    }))
}

fn quoted(name: &str) -> impl Display {
    fmt::from_fn(move |f| {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '\'');
        if !name.is_empty() && name.chars().all(is_plain) && !KEYWORDS.contains(&name) {
            return f.write_str(name);
        }
        f.write_char('{')?;
        for character in name.chars() {
            if matches!(character, '{' | '}' | '\\') {
                f.write_char('\\')?;
            }
            f.write_char(character)?;
        }
        f.write_char('}')
    })
}
