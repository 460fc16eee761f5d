//! The hierarchy of a glTF file's nodes, checked so that a walk from the roots visits each node once.

use gltf::json::{Index, Node};

use super::document::{Document, get, label};
use super::names;
use crate::limits::MAX_NESTING;

pub struct Tree {
    pub roots: Vec<Index<Node>>,
    /// For each node, whether it or one below it is a mesh or a marker. Lamps, cameras and bones are not.
    pub wanted: Vec<bool>,
}

impl Tree {
    pub fn new(document: &Document) -> Result<Self, String> {
        let nodes = &document.root.nodes;
        let name = |node: usize| label("node", &nodes[node].name, Index::<Node>::new(node as u32));
        let repeated = |node| format!("{} appears twice in the hierarchy, or is part of a cycle", name(node));

        let mut parents = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for &child in node.children.iter().flatten() {
                get("node", nodes, child).map_err(|cause| format!("{}: {cause}", name(parent)))?;
                if parents[child.value()].replace(parent).is_some() {
                    return Err(repeated(child.value()));
                }
            }
        }

        let lineage = |node| std::iter::successors(Some(node), |&node: &usize| parents[node]);
        let mut wanted = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            if lineage(index).nth(MAX_NESTING).is_some() {
                return Err(match lineage(index).nth(nodes.len()) {
                    Some(node) => format!("{} is part of a cycle: it is its own ancestor", name(node)),
                    None => format!("{} is nested more than {MAX_NESTING} deep", name(index)),
                });
            }
            if node.mesh.is_some() || names::marker(node).is_some() {
                lineage(index).for_each(|node| wanted[node] = true);
            }
        }

        let orphans = (0..nodes.len()).filter(|&node| parents[node].is_none());
        let roots = match document.scene()? {
            Some(scene) => scene.nodes.clone(),
            None => orphans.map(|node| Index::new(node as u32)).collect(),
        };
        for &root in &roots {
            get("node", nodes, root).map_err(|cause| format!("the scene: {cause}"))?;
            if parents[root.value()].replace(root.value()).is_some() {
                return Err(repeated(root.value()));
            }
        }
        Ok(Self { roots, wanted })
    }
}
