use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::fusion::StoredMap;
use crate::Error;
use crate::fit::blend::{Blend, Part, SizeColumn};
use crate::fit::families::Family;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredBlend {
    intrinsic: Option<StoredPart>,
    outside: Option<StoredPart>,
    outside_weight: f64,
    families: Vec<StoredFamily>,
    /// The column and the factor of each view of size.
    sizes: Vec<(usize, f64)>,
}

#[derive(Serialize, Deserialize)]
struct StoredPart {
    columns: Vec<usize>,
    map: StoredMap,
    lift: f64,
}

#[derive(Serialize, Deserialize)]
struct StoredFamily {
    members: Array2<f32>,
    reach: f32,
    look: Vec<f32>,
    look_reach: f32,
}

impl StoredBlend {
    pub fn new(blend: &Blend) -> Self {
        let part = |part: &Part| StoredPart {
            columns: part.columns.clone(),
            map: StoredMap::new(&part.map),
            lift: part.lift,
        };
        let family = |family: &Family| StoredFamily {
            members: family.members.clone(),
            reach: family.reach,
            look: family.look.to_vec(),
            look_reach: family.look_reach,
        };
        let size = |size: &SizeColumn| (size.column, size.factor);
        Self {
            intrinsic: blend.intrinsic.as_ref().map(part),
            outside: blend.outside.as_ref().map(part),
            outside_weight: blend.outside_weight,
            families: blend.families.iter().map(family).collect(),
            sizes: blend.sizes.iter().map(size).collect(),
        }
    }

    pub fn load(self) -> Result<Blend, Error> {
        let part = |part: StoredPart| -> Result<Part, Error> {
            Ok(Part {
                columns: part.columns,
                map: part.map.load()?,
                lift: part.lift,
            })
        };
        let family = |family: StoredFamily| Family {
            members: family.members,
            reach: family.reach,
            look: family.look.into(),
            look_reach: family.look_reach,
        };
        let size = |(column, factor)| SizeColumn { column, factor };
        Ok(Blend {
            intrinsic: self.intrinsic.map(part).transpose()?,
            outside: self.outside.map(part).transpose()?,
            outside_weight: self.outside_weight,
            families: self.families.into_iter().map(family).collect(),
            sizes: self.sizes.into_iter().map(size).collect(),
        })
    }
}
