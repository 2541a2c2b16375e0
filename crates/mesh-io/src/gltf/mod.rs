//! glTF 2 and GLB: the default scene as a viewer shows it before any animation plays.

mod data;
mod document;
mod shape;
mod transform;

use std::path::Path;

use data::Data;
use document::{Document, Node, item};
use shape::Plan;
use transform::Transform;

use crate::builder::Builder;
use crate::error::{Result, malformed};
use crate::{limits, text};

pub(crate) fn read(bytes: &[u8], folder: Option<&Path>) -> Result<Builder> {
    let (json, chunk) = if bytes.starts_with(b"glTF") {
        document::chunks(bytes)?
    } else {
        (bytes, None)
    };
    let json = text::utf8(json);
    let mut document = Document::parse(&json)?;
    if document.nodes.is_empty() && document.scenes.is_empty() {
        let node = |mesh| Node {
            mesh: Some(mesh),
            ..Node::default()
        };
        document.nodes = (0..document.meshes.len()).map(node).collect();
    }
    let data = Data::new(&document, chunk, folder, bytes.len());
    let world = world_transforms(&document.nodes)?;
    let plans = document.meshes.iter().map(|mesh| Plan::new(mesh, &data));
    let plans = plans.collect::<Result<Vec<_>>>()?;

    // A small file can place a large mesh many times, so count before building.
    let mut shown = Vec::new();
    let (mut vertices, mut triangles, mut work) = (0usize, 0usize, 0usize);
    for id in scene(&document)? {
        let node = &document.nodes[id];
        let Some(mesh) = node.mesh else { continue };
        let plan = item(&plans, mesh, "mesh")?;
        let copies = copies(node, &data)?;
        if plan.triangles > 0 && copies > 0 {
            vertices = vertices.saturating_add(plan.vertices.saturating_mul(copies));
            triangles = triangles.saturating_add(plan.triangles.saturating_mul(copies));
            work = work.saturating_add(plan.deformations(node, &document));
            shown.push((node, &world[id], plan));
        }
    }
    let mut mesh = Builder::default();
    mesh.check_counts(vertices, triangles)?;
    limits::check(work, limits::VERTICES, "morphed or skinned vertices")?;
    for (node, transform, plan) in shown {
        // The joints alone place a skinned mesh.
        let transform = if plan.is_skinned(node) {
            &Transform::IDENTITY
        } else {
            transform
        };
        let mut placements = instances(node, &data)?;
        placements
            .iter_mut()
            .for_each(|instance| *instance = transform.after(instance));
        plan.build(node, &placements, &world, &data, &mut mesh)?;
    }
    Ok(mesh)
}

/// The nodes that are no node's child.
fn roots(nodes: &[Node]) -> Result<Vec<usize>> {
    let mut is_root = vec![true; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        if !*item(&is_root, child, "node")? {
            return Err(malformed(format!(
                "node {child} has two parents, or is in a cycle"
            )));
        }
        is_root[child] = false;
    }
    Ok((0..nodes.len()).filter(|&node| is_root[node]).collect())
}

/// The nodes at and below `roots`, once each, parents first.
fn descend(nodes: &[Node], mut open: Vec<usize>) -> Result<Vec<usize>> {
    let (mut order, mut seen) = (Vec::new(), vec![false; nodes.len()]);
    open.reverse();
    while let Some(node) = open.pop() {
        if !*item(&seen, node, "node")? {
            seen[node] = true;
            order.push(node);
            open.extend(nodes[node].children.iter().rev());
        }
    }
    Ok(order)
}

fn world_transforms(nodes: &[Node]) -> Result<Vec<Transform>> {
    let order = descend(nodes, roots(nodes)?)?;
    if order.len() < nodes.len() {
        return Err(malformed("its nodes form a cycle: one is its own ancestor"));
    }
    let local = |node: &Node| match node.matrix {
        Some(matrix) => Transform::from_matrix(matrix),
        None => Transform::from_parts(node.translation, node.rotation, node.scale),
    };
    let mut world: Vec<_> = nodes.iter().map(local).collect();
    for parent in order {
        for &child in &nodes[parent].children {
            world[child] = world[parent].after(&world[child]);
        }
    }
    Ok(world)
}

/// The nodes of the default scene, or of the first, or all of them if there is no scene.
fn scene(document: &Document) -> Result<Vec<usize>> {
    let roots = if document.scenes.is_empty() {
        roots(&document.nodes)?
    } else {
        item(&document.scenes, document.scene.unwrap_or(0), "scene")?
            .nodes
            .clone()
    };
    descend(&document.nodes, roots)
}

/// How many times a node shows its mesh.
fn copies(node: &Node, data: &Data) -> Result<usize> {
    let instancing = node.extensions.instancing.as_ref();
    let first = instancing.and_then(|instancing| instancing.attributes.values().next());
    first.map_or(Ok(1), |&accessor| data.count(accessor))
}

fn instances(node: &Node, data: &Data) -> Result<Vec<Transform>> {
    let Some(instancing) = &node.extensions.instancing else {
        return Ok(vec![Transform::IDENTITY]);
    };
    let (count, attributes) = (copies(node, data)?, &instancing.attributes);
    let translations = shape::attribute(attributes, "TRANSLATION", count, data)?;
    let rotations = shape::attribute(attributes, "ROTATION", count, data)?;
    let scales = shape::attribute(attributes, "SCALE", count, data)?;
    if translations.is_none() && rotations.is_none() && scales.is_none() {
        return Ok(vec![Transform::IDENTITY]);
    }
    let instance = |i: usize| {
        let vector = |list: &Option<Vec<[f64; 3]>>| list.as_ref().map(|list| list[i]);
        let rotation = rotations.as_ref().map(|list| list[i]);
        Transform::from_parts(vector(&translations), rotation, vector(&scales))
    };
    Ok((0..count).map(instance).collect())
}
