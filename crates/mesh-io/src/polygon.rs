//! Splits polygons into triangles that cover them exactly.

use earcut::Earcut;

use isoshape_geometry::vec3::{add, cross, dot, sub, unit};

use crate::error::Result;
use crate::limits;

/// Buffers that one polygon passes on to the next.
#[derive(Default)]
pub(crate) struct Splitter {
    earcut: Earcut<f64>,
    corners: Vec<u32>,
    ears: Vec<u32>,
    chords: Vec<(u32, u32)>,
    open: Vec<(u32, u32)>,
}

impl Splitter {
    /// Replaces the fan of a polygon, if it folds over itself, by as many triangles that do not.
    pub fn mend(&mut self, fan: &mut [[u32; 3]], vertices: &[[f64; 3]]) -> Result<()> {
        let origin = vertices[fan[0][0] as usize];
        let offset = |v: u32| sub(vertices[v as usize], origin);
        let normals = fan.iter().map(|&[_, b, c]| cross(offset(b), offset(c)));
        let normal = normals.clone().fold([0.0; 3], add);
        if normals.clone().all(|n| dot(n, normal) > 0.0) || dot(normal, normal) == 0.0 {
            return Ok(());
        }
        limits::check(
            fan.len() + 2,
            limits::CONCAVE_CORNERS,
            "corners in a concave polygon",
        )?;
        self.corners.clear();
        self.corners.extend(&fan[0][..2]);
        self.corners.extend(fan.iter().map(|triangle| triangle[2]));

        let normal = unit(normal);
        let away = if normal[0].abs() < 0.5 {
            [1.0, 0.0, 0.0]
        } else {
            [0.0, 1.0, 0.0]
        };
        let u = unit(cross(normal, away));
        let v = cross(normal, u);
        let flat = self
            .corners
            .iter()
            .map(|&c| [dot(offset(c), u), dot(offset(c), v)]);
        self.earcut.earcut(flat, &[], &mut self.ears);
        self.complete(fan);
        Ok(())
    }

    /// Writes the n - 2 triangles, in the polygon's own winding, that keep the sides of all ears.
    ///
    /// Ear clipping may leave out corners on a straight line, which would open a crack to the
    /// neighbouring face. They come back as triangles of no area.
    fn complete(&mut self, triangles: &mut [[u32; 3]]) {
        self.chords.clear();
        for &(mut ear) in self.ears.as_chunks::<3>().0 {
            ear.sort_unstable();
            let [a, b, c] = ear;
            self.chords.extend([(a, b), (b, c), (a, c)]);
        }
        self.chords.sort_unstable();
        self.open.push((0, self.corners.len() as u32 - 1));
        let mut written = 0;
        while let Some((first, last)) = self.open.pop() {
            if last - first < 2 {
                continue;
            }
            // No chord crosses the triangle that stands on the longest one from `first`.
            let shorter = self.chords.partition_point(|&chord| chord < (first, last));
            let apex = match self.chords[..shorter].last() {
                Some(&(from, to)) if from == first && to > first => to,
                _ => first + 1,
            };
            triangles[written] = [first, apex, last].map(|c| self.corners[c as usize]);
            written += 1;
            self.open.extend([(first, apex), (apex, last)]);
        }
    }
}
