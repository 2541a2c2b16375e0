//! The triangles of one glTF mesh, morphed and skinned.

use std::collections::HashMap;
use std::iter::repeat_n;

use isoshape_geometry::vec3::{add, scale};

use super::data::Data;
use super::document::{Attributes, Document, Mesh, Node, Primitive, compressed, item};
use super::transform::Transform;
use crate::builder::{Builder, strip_triangle};
use crate::error::{Result, malformed};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// The primitives of a mesh that have triangles, and the size of the result.
pub(super) struct Plan<'a> {
    /// Primitives grouped by the vertices that they share.
    groups: Vec<Vec<&'a Primitive>>,
    weights: &'a [f64],
    has_joints: bool,
    pub vertices: usize,
    pub triangles: usize,
}

impl<'a> Plan<'a> {
    pub fn new(mesh: &'a Mesh, data: &Data) -> Result<Self> {
        let mut plan = Self {
            groups: Vec::new(),
            weights: &mesh.weights,
            has_joints: false,
            vertices: 0,
            triangles: 0,
        };
        let mut groups = HashMap::new();
        for primitive in &mesh.primitives {
            let Some(&position) = primitive.attributes.get("POSITION") else {
                continue;
            };
            let vertices = data.count(position)?;
            if primitive.extensions.draco.is_some()
                && data.document.accessors[position].buffer_view.is_none()
            {
                return Err(compressed("Draco"));
            }
            let corners = primitive
                .indices
                .map_or(Ok(vertices), |indices| data.count(indices))?;
            let triangles = match primitive.mode.unwrap_or(TRIANGLES) {
                ..TRIANGLES => 0,
                TRIANGLES if corners % 3 == 0 => corners / 3,
                TRIANGLES => {
                    return Err(malformed(format!(
                        "a list of triangles has {corners} corners"
                    )));
                }
                STRIP | FAN => corners.saturating_sub(2),
                mode => return Err(malformed(format!("{mode} is not a primitive mode"))),
            };
            if triangles == 0 {
                continue;
            }
            plan.triangles = plan.triangles.saturating_add(triangles);
            plan.has_joints |= primitive.attributes.contains_key("JOINTS_0");
            let key = (&primitive.attributes, &primitive.targets);
            let group = *groups.entry(key).or_insert(plan.groups.len());
            if group == plan.groups.len() {
                plan.groups.push(Vec::new());
                plan.vertices = plan.vertices.saturating_add(vertices);
            }
            plan.groups[group].push(primitive);
        }
        Ok(plan)
    }

    pub fn is_skinned(&self, node: &Node) -> bool {
        self.has_joints && node.skin.is_some()
    }

    fn morph_weights(&self, node: &'a Node) -> &'a [f64] {
        node.weights.as_deref().unwrap_or(self.weights)
    }

    /// A bound on the steps that morphing and skinning take.
    pub fn deformations(&self, node: &'a Node, document: &Document) -> usize {
        let skin = node
            .skin
            .filter(|_| self.has_joints)
            .and_then(|skin| document.skins.get(skin));
        let targets = self
            .morph_weights(node)
            .iter()
            .filter(|&&weight| weight != 0.0)
            .count();
        let passes = targets + usize::from(skin.is_some());
        let joints = skin.map_or(0, |skin| skin.joints.len());
        self.vertices.saturating_mul(passes).saturating_add(joints)
    }

    /// Adds the mesh once for each of `placements`; `world` has the transforms of all nodes.
    pub fn build(
        &self,
        node: &'a Node,
        placements: &[Transform],
        world: &[Transform],
        data: &Data,
        mesh: &mut Builder,
    ) -> Result<()> {
        let joints = match node.skin.filter(|_| self.has_joints) {
            Some(skin) => joint_transforms(skin, world, data)?,
            None => Vec::new(),
        };
        for group in &self.groups {
            let Primitive {
                attributes,
                targets,
                ..
            } = group[0];
            let mut positions = data.vectors::<3>(attributes["POSITION"])?;
            let count = positions.len();
            for (target, &weight) in targets.iter().zip(self.morph_weights(node)) {
                if weight != 0.0
                    && let Some(shifts) = attribute(target, "POSITION", count, data)?
                {
                    for (position, shift) in positions.iter_mut().zip(shifts) {
                        *position = add(*position, scale(shift, weight));
                    }
                }
            }
            if !joints.is_empty() {
                skin(&mut positions, attributes, &joints, data)?;
            }
            let first = mesh.vertex_count();
            for (placement, mut placed) in
                placements.iter().zip(repeat_n(positions, placements.len()))
            {
                if *placement != Transform::IDENTITY {
                    placed
                        .iter_mut()
                        .for_each(|position| *position = placement.apply(*position));
                }
                mesh.vertices(placed)?;
            }
            for primitive in group {
                let copies = repeat_n(triangles(primitive, count, data)?, placements.len());
                for (copy, (placement, mut placed)) in placements.iter().zip(copies).enumerate() {
                    let base = (first + copy * count) as u32;
                    if base > 0 {
                        placed
                            .as_flattened_mut()
                            .iter_mut()
                            .for_each(|corner| *corner += base);
                    }
                    if placement.mirrors() != joints.first().is_some_and(Transform::mirrors) {
                        placed.iter_mut().for_each(|corners| corners.swap(1, 2));
                    }
                    mesh.triangles(placed)?;
                }
            }
        }
        Ok(())
    }
}

/// The triangles of a primitive that [`Plan::new`] has accepted.
fn triangles(primitive: &Primitive, vertices: usize, data: &Data) -> Result<Vec<[u32; 3]>> {
    let corners = match primitive.indices {
        Some(indices) => data.indices(indices, vertices)?,
        None => (0..vertices as u32).collect(),
    };
    let windows = corners.array_windows();
    Ok(match primitive.mode {
        Some(STRIP) => windows
            .enumerate()
            .map(|(i, &window)| strip_triangle(i, window))
            .collect(),
        Some(FAN) => windows.map(|&[_, b, c]| [corners[0], b, c]).collect(),
        _ => bytemuck::cast_slice_box(corners.into_boxed_slice()).into_vec(),
    })
}

/// The attribute `name`, if there is one. It must have `count` items.
pub(super) fn attribute<const N: usize>(
    attributes: &Attributes,
    name: &str,
    count: usize,
    data: &Data,
) -> Result<Option<Vec<[f64; N]>>> {
    let Some(&accessor) = attributes.get(name) else {
        return Ok(None);
    };
    match data.count(accessor)? {
        found if found == count => data.vectors(accessor).map(Some),
        found => Err(malformed(format!(
            "accessor {accessor} has {found} items of {name}, not {count}"
        ))),
    }
}

fn joint_transforms(skin: usize, world: &[Transform], data: &Data) -> Result<Vec<Transform>> {
    let skin = item(&data.document.skins, skin, "skin")?;
    let unbind = skin
        .inverse_bind_matrices
        .map(|accessor| data.vectors::<16>(accessor))
        .transpose()?;
    let joint = |(i, &node): (usize, &usize)| {
        let joint = item(world, node, "node")?;
        Ok(match &unbind {
            Some(unbind) => joint.after(&Transform::from_matrix(*item(unbind, i, "bind matrix")?)),
            None => *joint,
        })
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// Linear blend skinning: p' = Σ wⱼ Tⱼ p / Σ wⱼ.
fn skin(
    positions: &mut [[f64; 3]],
    attributes: &Attributes,
    joints: &[Transform],
    data: &Data,
) -> Result<()> {
    let count = positions.len();
    let mut sums = vec![([0.0; 3], 0.0); count];
    for set in 0.. {
        let ids = attribute::<4>(attributes, &format!("JOINTS_{set}"), count, data)?;
        let weights = attribute::<4>(attributes, &format!("WEIGHTS_{set}"), count, data)?;
        let Some((ids, weights)) = ids.zip(weights) else {
            break;
        };
        for (v, (sum, total)) in sums.iter_mut().enumerate() {
            for (id, weight) in ids[v]
                .into_iter()
                .zip(weights[v])
                .filter(|pair| pair.1 != 0.0)
            {
                let moved = item(joints, id as usize, "joint")?.apply(positions[v]);
                *sum = add(*sum, scale(moved, weight));
                *total += weight;
            }
        }
    }
    for (position, (sum, total)) in positions.iter_mut().zip(sums) {
        // A vertex without weights follows the first joint, as it does in viewers.
        *position = if total == 0.0 {
            joints[0].apply(*position)
        } else {
            scale(sum, 1.0 / total)
        };
    }
    Ok(())
}
