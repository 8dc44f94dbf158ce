//! The nodes of the start graph, each declared where it is first needed.

use super::StartGraph;
use scoopc_ir::{ClassId, FieldId, GlobalId, Loc, ProcId, Var};
use std::{fmt, io};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Method(ProcId),
    State(ProcId, Loc),
    Variable(ProcId, Var),
    /// The variable that holds the current region while one of its globals is used.
    Region,
    Constant(i32),
    Class(ClassId),
    Field(FieldId),
    Global(GlobalId),
    Elements,
    Length,
    Void,
    Fresh(u32),
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Node::Method(proc) => write!(f, "{proc}"),
            Node::State(proc, loc) => write!(f, "{proc}_{loc}"),
            Node::Variable(proc, var) => write!(f, "{proc}_{var}"),
            Node::Region => f.write_str("region"),
            Node::Constant(value) => write!(f, "constant_{value}"),
            Node::Class(class) => write!(f, "{class}"),
            Node::Field(field) => write!(f, "{field}"),
            Node::Global(global) => write!(f, "{global}"),
            Node::Elements => f.write_str("elements"),
            Node::Length => f.write_str("length"),
            Node::Void => f.write_str("void"),
            Node::Fresh(number) => write!(f, "node_{number}"),
        }
    }
}

impl StartGraph<'_, '_> {
    pub(super) fn fresh(&mut self, ty: &str) -> io::Result<Node> {
        self.fresh += 1;
        let node = Node::Fresh(self.fresh);
        self.declare(node, ty).map(|()| node)
    }

    /// Declares the node unless that has been done.
    pub(super) fn node(&mut self, node: Node) -> io::Result<Node> {
        if let Node::Constant(value) = node {
            self.constants.insert(value);
        }
        if !self.declared.insert(node) {
            return Ok(node);
        }
        let (program, methods) = (self.program, self.methods);
        match node {
            Node::Method(id) => self.named(node, "Method", &methods[&id].proc.name)?,
            Node::State(..) => {
                self.declare(node, "State")?;
                // Distinct numbers spare GROOVE from looking for symmetries in the program.
                self.number(node, "number", self.declared.len())?;
            }
            Node::Variable(id, var) => {
                let name = methods[&id].proc.vars[var].name.clone();
                self.named(node, "Variable", &name.unwrap_or(var.to_string()))?;
            }
            Node::Region => self.named(node, "Variable", "region")?,
            Node::Constant(value) => {
                self.declare(node, "Constant")?;
                self.number(node, "value", value)?;
                self.gxl.edge(node, "of", node)?;
                self.link(node, "ref", Node::Void)?;
            }
            Node::Class(class) => self.named(node, "Class", &program.classes[class].name)?,
            Node::Field(field) => self.named(node, "Field", &program.fields[field].name)?,
            Node::Global(global) => {
                self.named(node, "Field", &program.globals[global].name)?;
                if program.globals[global].inherited {
                    self.gxl.label(node, "flag:inherited")?;
                }
            }
            Node::Elements | Node::Length => self.named(node, "Field", &node.to_string())?,
            Node::Void => self.declare(node, "Void")?,
            Node::Fresh(_) => {}
        }
        Ok(node)
    }

    fn declare(&mut self, node: Node, ty: &str) -> io::Result<()> {
        self.gxl.node(node, format_args!("type:{ty}"))
    }

    fn named(&mut self, node: Node, ty: &str, name: &str) -> io::Result<()> {
        self.declare(node, ty)?;
        self.text(node, "name", name)
    }
}
