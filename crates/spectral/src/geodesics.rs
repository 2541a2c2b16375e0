use faer::linalg::solvers::Solve;
use faer::sparse::linalg::solvers::Llt;
use isoshape_mesh_io::vec3;
use ndarray::Array2;

use crate::laplacian::Geometry;
use crate::solver::factor;
use crate::spectrum::check_sources;
use crate::{Error, Laplacian};

/// Distances along the surface by the heat method (Crane, Weischedel and Wardetzky 2013).
#[derive(Debug)]
pub struct HeatGeodesics {
    heat: Llt<usize, f64>,
    poisson: Llt<usize, f64>,
    geometry: Geometry,
}

impl HeatGeodesics {
    /// Factorises once for any number of sources.
    pub fn new(laplacian: &Laplacian) -> Result<Self, Error> {
        let missing = || Error::BadInput("geodesics need a Laplacian made from a mesh".into());
        let geometry = laplacian.geometry.clone().ok_or_else(missing)?;
        let area = laplacian.masses().sum();
        let time = 4.6 * area / 2.0 / laplacian.masses.len() as f64;
        let (heat, poisson) = (
            factor(laplacian, 1.0 / time)?,
            factor(laplacian, 1e-6 / area)?,
        );
        Ok(Self {
            heat,
            poisson,
            geometry,
        })
    }

    /// The distance from each of the `sources` (a row each) to all n vertices, in the mesh's units.
    pub fn distances(&self, sources: &[usize]) -> Result<Array2<f64>, Error> {
        let Geometry {
            unit,
            positions,
            elements,
        } = &self.geometry;
        let n = positions.len();
        check_sources(sources, n)?;
        let u = faer::Mat::from_fn(n, sources.len(), |i, s| f64::from(i == sources[s]));
        let (u, mut d) = (self.heat.solve(u), faer::Mat::zeros(n, sources.len()));
        for s in 0..sources.len() {
            for element in elements {
                let sides = element.sides().map(|(i, j, w)| {
                    (
                        i as usize,
                        j as usize,
                        w,
                        u[(i as usize, s)] - u[(j as usize, s)],
                    )
                });
                let energy: f64 = sides.iter().map(|e| e.2 * e.3 * e.3).sum();
                for (i, j, w, step) in sides.into_iter().filter(|_| energy > 1e-290) {
                    let flux = w * step * (element.area / energy).sqrt();
                    d[(i, s)] -= flux;
                    d[(j, s)] += flux;
                }
            }
        }
        let d = self.poisson.solve(d);
        Ok(Array2::from_shape_fn((sources.len(), n), |(s, i)| {
            let straight = vec3::norm(vec3::sub(positions[i], positions[sources[s]]));
            unit * straight.max(d[(i, s)] - d[(sources[s], s)])
        }))
    }
}
