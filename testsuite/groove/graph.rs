//! Reads GXL back, and checks a graph or a rule against a type graph.

use std::collections::{HashMap, HashSet};

#[derive(Debug)]
pub struct Edge {
    from: String,
    pub label: String,
    to: String,
}

pub struct Graph {
    pub edges: Vec<Edge>,
    /// By node. A quantifier has none.
    types: HashMap<String, String>,
}

impl Graph {
    pub fn parse(text: &str) -> Graph {
        let document = roxmltree::Document::parse(text).unwrap();
        let all = |tag| {
            document
                .descendants()
                .filter(move |element| element.has_tag_name(tag))
        };
        let mut nodes = HashSet::new();
        assert!(all("node").all(|node| nodes.insert(node.attribute("id").unwrap())));
        let (mut edges, mut types) = (Vec::new(), HashMap::new());
        for edge in all("edge") {
            let [from, to] = ["from", "to"].map(|end| edge.attribute(end).unwrap().to_owned());
            assert!(nodes.contains(&*from) && nodes.contains(&*to));
            let label = edge
                .descendants()
                .find(|child| child.is_text())
                .and_then(|text| text.text());
            let label = label.unwrap().to_owned();
            match label.strip_prefix("type:") {
                Some(ty) => assert_eq!(types.insert(from, ty.to_owned()), None),
                None => edges.push(Edge { from, label, to }),
            }
        }
        Graph { edges, types }
    }
}

pub struct TypeGraph {
    names: HashSet<String>,
    /// Source type, label and target type.
    edges: Vec<[String; 3]>,
}

impl TypeGraph {
    pub fn new(Graph { edges, types }: Graph) -> TypeGraph {
        let named = |edge: Edge| {
            [
                types[&edge.from].clone(),
                edge.label,
                types[&edge.to].clone(),
            ]
        };
        TypeGraph {
            edges: edges.into_iter().map(named).collect(),
            names: types.into_values().collect(),
        }
    }

    /// The nodes and edges that the type graph does not allow.
    pub fn faults(&self, graph: &Graph) -> Vec<String> {
        let nodes = graph.types.values().filter(|ty| !self.names.contains(*ty));
        let edges = graph.edges.iter().filter(|edge| !self.allows(graph, edge));
        nodes
            .cloned()
            .chain(edges.map(|edge| format!("{edge:?}")))
            .collect()
    }

    fn allows(&self, graph: &Graph, edge: &Edge) -> bool {
        let mut roles = ["del:", "new:", "not:"].iter();
        let label = roles.find_map(|role| edge.label.strip_prefix(role));
        let label = label.unwrap_or(&edge.label);
        let (Some(from), Some(to)) = (graph.types.get(&edge.from), graph.types.get(&edge.to))
        else {
            return ["forall:", "forallx:", "in", "@"].contains(&label);
        };
        let has = |label: &str| {
            let mut declared = self.edges.iter().filter(|edge| edge[1] == label);
            declared.any(|edge| self.is_a(from, &edge[0]) && self.is_a(to, &edge[2]))
        };
        let is_name = |character: char| character.is_alphabetic() || character == '_';
        match label.split_once(':') {
            Some(("id", _)) => true,
            Some(("let" | "test", expression)) => {
                let expression = expression.trim_start_matches("int:");
                let (name, rest) = expression.split_once(|letter| !is_name(letter)).unwrap();
                let sort = if rest.starts_with('"') {
                    "string"
                } else {
                    "int"
                };
                has(&format!("{sort}:{name}"))
            }
            _ if label.starts_with('(') => {
                let is_known = |word| self.edges.iter().any(|edge| edge[1] == word);
                let words = label.split(|letter| !is_name(letter) && letter != ':');
                words.filter(|word| !word.is_empty()).all(is_known)
            }
            _ => ["", "=", "!="].contains(&label) || has(label.trim_start_matches('!')),
        }
    }

    fn is_a(&self, ty: &str, ancestor: &str) -> bool {
        let mut parents = self
            .edges
            .iter()
            .filter(|edge| edge[0] == ty && edge[1] == "sub:");
        ty == ancestor || parents.any(|parent| self.is_a(&parent[2], ancestor))
    }
}
