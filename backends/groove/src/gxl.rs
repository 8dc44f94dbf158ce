//! Streams one graph in GROOVE's dialect of GXL.

use indexmap::IndexSet;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};
use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

pub(crate) struct Gxl<'w> {
    xml: Writer<&'w mut dyn Write>,
    nodes: IndexSet<String>,
}

impl<'w> Gxl<'w> {
    /// `role` is `graph`, `rule` or `type`.
    pub fn begin(out: &'w mut dyn Write, name: &str, role: &str) -> io::Result<Gxl<'w>> {
        let mut xml = Writer::new(out);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let namespace = [("xmlns", "http://www.gupro.de/GXL/gxl-1.0.dtd")];
        let graph = [
            ("id", name),
            ("role", role),
            ("edgeids", "false"),
            ("edgemode", "directed"),
        ];
        for (tag, attributes) in [("gxl", &namespace[..]), ("graph", &graph)] {
            xml.get_mut().write_all(b"\n")?;
            let start = BytesStart::new(tag).with_attributes(attributes.iter().copied());
            xml.write_event(Event::Start(start))?;
        }
        let mut gxl = Gxl {
            xml,
            nodes: IndexSet::new(),
        };
        gxl.property("$version", "curly")?;
        Ok(gxl)
    }

    pub fn property(&mut self, name: &str, value: impl Display) -> io::Result<()> {
        write_attribute(self.line()?, name, value)
    }

    /// Declares a node with its first label.
    pub fn node(&mut self, node: impl Display, label: impl Display) -> io::Result<()> {
        let id = self.id(&node);
        let element = self.line()?.create_element("node");
        element.with_attribute(("id", &*id)).write_empty()?;
        self.label(node, label)
    }

    pub fn label(&mut self, node: impl Display, label: impl Display) -> io::Result<()> {
        self.edge(&node, label, &node)
    }

    pub fn edge(
        &mut self,
        from: impl Display,
        label: impl Display,
        to: impl Display,
    ) -> io::Result<()> {
        let (from, to) = (self.id(from), self.id(to));
        self.line()?
            .create_element("edge")
            .with_attributes([("from", &*from), ("to", &*to)])
            .write_inner_content(|xml| write_attribute(xml, "label", label))
            .map(drop)
    }

    pub fn end(mut self) -> io::Result<()> {
        for tag in ["graph", "gxl"] {
            self.line()?.write_event(Event::End(BytesEnd::new(tag)))?;
        }
        self.line().map(drop)
    }

    /// GROOVE tells nodes apart by the number at the end of their ids.
    fn id(&mut self, node: impl Display) -> String {
        format!("n{}", self.nodes.insert_full(node.to_string()).0)
    }

    fn line(&mut self) -> io::Result<&mut Writer<&'w mut dyn Write>> {
        self.xml.get_mut().write_all(b"\n")?;
        Ok(&mut self.xml)
    }
}

fn write_attribute(
    xml: &mut Writer<impl Write>,
    name: &str,
    value: impl Display,
) -> io::Result<()> {
    xml.create_element("attr")
        .with_attribute(("name", name))
        .write_inner_content(|xml| {
            xml.create_element("string")
                .write_text_content(BytesText::new(&value.to_string()))
                .map(drop)
        })
        .map(drop)
}

/// A string constant of GROOVE's label syntax.
pub(crate) struct Quoted<'t>(pub &'t str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' => f.write_str("\\\"")?,
                // GROOVE cannot end a string in a backslash, and XML cannot hold the others.
                '\\' | '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => {
                    write!(f, "%/{}/", u32::from(character))?;
                }
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}
