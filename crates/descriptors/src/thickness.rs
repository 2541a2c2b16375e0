use isoshape_numerics::simd::vectorized;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::error::{check, check_count};
use crate::modes::Modes;
use crate::points::OrientedPoints;
use crate::{Descriptor, Error, Signature, Surface};

/// The radius of the sphere of unit area, which nothing closed exceeds.
const THICKEST: f32 = 0.282;
/// Added to every radius: below it, thickness is noise, which the logarithm would magnify.
const THINNEST: f32 = 0.002;

/// How thick the shape is under each vertex: ln of the radius, at unit area, of the largest ball
/// that touches it from inside and holds no point of the far side.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thickness {
    /// A point is on the far side if its normal is turned by more than this angle, in degrees. Each
    /// gives a column: 90 feels corners and ridges, larger angles only the opposite wall.
    pub angles: Vec<f32>,
}

impl Default for Thickness {
    fn default() -> Self {
        Self {
            angles: vec![90.0, 143.0],
        }
    }
}

impl Thickness {
    /// n x angles.
    pub fn compute(&self, surface: &Surface) -> Result<Array2<f32>, Error> {
        self.check()?;
        // A little past the angle, so that rounding does not decide at a box's right angles.
        let cosines: Vec<f32> = self
            .angles
            .iter()
            .map(|angle| angle.to_radians().cos() - 1e-3)
            .collect();
        let points = surface.points()?;
        Ok(Array2::from_shape_fn(
            (points.vertices.len(), cosines.len()),
            |(i, j)| {
                (inscribed_radius(points.bounded(), points.vertices.get(i), cosines[j]) + THINNEST)
                    .ln()
            },
        ))
    }
}

fn inscribed_radius(points: &OrientedPoints, at: ([f32; 3], [f32; 3]), cosine: f32) -> f32 {
    let ([cx, cy, cz], [cu, cv, cw]) = at;
    let ([xs, ys, zs], [us, vs, ws]) = (&points.positions, &points.normals);
    let smallest = vectorized(
        #[inline(always)]
        || {
            // Positive floats order like their bits, and an integer minimum vectorises.
            let mut smallest = THICKEST.to_bits();
            for (((x, y), z), ((u, v), w)) in
                xs.iter().zip(ys).zip(zs).zip(us.iter().zip(vs).zip(ws))
            {
                let (x, y, z) = (cx - x, cy - y, cz - z);
                let depth = x * cu + y * cv + z * cw;
                // The ball that is tangent here and passes through the point: |d|² / 2 d·n
                let radius = (x * x + y * y + z * z) / (2.0 * depth);
                let far_side = (cu * u + cv * v + cw * w < cosine) & (depth > 0.0);
                smallest = smallest.min(if far_side { radius } else { THICKEST }.to_bits());
            }
            smallest
        },
    );
    f32::from_bits(smallest)
}

impl Descriptor for Thickness {
    fn name(&self) -> &str {
        "thickness"
    }

    fn version(&self) -> u32 {
        1
    }

    fn check(&self) -> Result<(), Error> {
        check_count("the number of angles", self.angles.len(), 1)?;
        self.angles
            .iter()
            .try_for_each(|&angle| check("an angle", angle.into(), 1.0, 179.0))
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface).map(Signature::PerVertex)
    }
}

/// Where the shape is thick: the mean [`Thickness`] in bands of equal area, from its core to its
/// extremities as the heat kernel signature orders them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ThicknessProfile {
    /// How many eigenpairs the heat kernel sums over.
    pub eigenpairs: usize,
    /// The heat kernel's times at unit area; each gives a profile.
    pub times: Vec<f64>,
    /// How many bands. Neighbouring bands overlap.
    pub bands: usize,
}

impl Default for ThicknessProfile {
    fn default() -> Self {
        Self {
            eigenpairs: 64,
            times: vec![0.01, 0.11],
            bands: 8,
        }
    }
}

impl ThicknessProfile {
    /// times · bands values.
    pub fn compute(&self, surface: &Surface) -> Result<Array1<f32>, Error> {
        self.check()?;
        let modes = Modes::new(surface.try_spectrum()?, self.eigenpairs)?;
        // Without the zero modes, whose constant would round a long time's variation away.
        let response = |value: f64, j: usize| {
            if value > 0.0 {
                (-value * self.times[j]).exp()
            } else {
                0.0
            }
        };
        let heat = modes.diagonal(&modes.filter(self.times.len(), response));
        let thickness = Thickness { angles: vec![90.0] }.compute(surface)?;
        let areas = surface.area_fractions();
        let mean = areas.dot(&thickness.column(0));
        let mut profiles = Vec::new();
        for heat in heat.columns() {
            let mut order: Vec<usize> = (0..areas.len()).collect();
            order.sort_by(|&a, &b| heat[a].total_cmp(&heat[b]));
            // A trace of the mean fills the bands that a tiny mesh leaves empty.
            let (mut bands, mut passed) = (vec![(1e-6 * mean, 1e-6); self.bands], 0.0);
            for v in order {
                let place = (passed + 0.5 * areas[v]) * (self.bands - 1) as f32;
                let band = (place as usize).min(self.bands - 2);
                let upper = (place - band as f32).min(1.0);
                for ((sum, area), share) in bands[band..].iter_mut().zip([1.0 - upper, upper]) {
                    *sum += share * areas[v] * thickness[[v, 0]];
                    *area += share * areas[v];
                }
                passed += areas[v];
            }
            profiles.extend(bands.iter().map(|(sum, area)| sum / area));
        }
        Ok(profiles.into())
    }
}

impl Descriptor for ThicknessProfile {
    fn name(&self) -> &str {
        "thickness-profile"
    }

    fn version(&self) -> u32 {
        1
    }

    fn eigenpairs(&self) -> usize {
        self.eigenpairs
    }

    fn check(&self) -> Result<(), Error> {
        check_count("eigenpairs", self.eigenpairs, 2)?;
        check_count("bands", self.bands, 2)?;
        check_count("the number of times", self.times.len(), 1)?;
        self.times
            .iter()
            .try_for_each(|&time| check("a time", time, 1e-6, 1e3))
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface).map(Signature::PerShape)
    }
}
