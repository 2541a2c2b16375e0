//! 256-bit packs of floats, and the dispatch of kernels written on them.
//!
//! The kernels block for sixteen such registers, so the width is fixed. Processors without AVX2
//! run the same code on plain arrays, which the compiler maps to what they have.

use bytemuck::{Pod, Zeroable};
use isoshape_numerics::linalg::Real;

/// Four `f64`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Quad(pub [f64; 4]);

/// Eight `f32`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Oct(pub [f32; 8]);

/// An instruction set; holding one proves that the processor has it.
pub(crate) trait Isa: Copy {
    fn fma_quad(self, a: Quad, b: Quad, c: Quad) -> Quad;
    fn fma_oct(self, a: Oct, b: Oct, c: Oct) -> Oct;

    /// Hints that `place` will soon be read; it need not be valid.
    #[inline(always)]
    fn prefetch<T>(self, _place: *const T) {}

    /// a b + c
    #[inline(always)]
    fn fma<P: Pack>(self, a: P, b: P, c: P) -> P {
        P::fma(self, a, b, c)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Portable;

macro_rules! portable_fma {
    ($name:ident, $pack:ident) => {
        #[inline(always)]
        fn $name(self, a: $pack, b: $pack, c: $pack) -> $pack {
            // Elsewhere `mul_add` may be a slow library call.
            $pack(std::array::from_fn(|i| {
                if cfg!(target_arch = "aarch64") {
                    a.0[i].mul_add(b.0[i], c.0[i])
                } else {
                    a.0[i] * b.0[i] + c.0[i]
                }
            }))
        }
    };
}

impl Isa for Portable {
    portable_fma!(fma_quad, Quad);
    portable_fma!(fma_oct, Oct);
}

#[cfg(target_arch = "x86_64")]
impl Isa for pulp::x86::V3 {
    #[inline(always)]
    fn prefetch<T>(self, place: *const T) {
        self.sse
            ._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(place.cast());
    }

    #[inline(always)]
    fn fma_quad(self, a: Quad, b: Quad, c: Quad) -> Quad {
        use pulp::cast;
        cast(self.fma._mm256_fmadd_pd(cast(a), cast(b), cast(c)))
    }

    #[inline(always)]
    fn fma_oct(self, a: Oct, b: Oct, c: Oct) -> Oct {
        use pulp::cast;
        cast(self.fma._mm256_fmadd_ps(cast(a), cast(b), cast(c)))
    }
}

/// Evaluates the body with the best [`Isa`]. What it calls must be `#[inline(always)]`.
macro_rules! dispatch {
    (|$isa:ident| $body:expr) => {{
        #[allow(unused_labels, reason = "only x86 has a choice")]
        let result = 'dispatch: {
            #[cfg(target_arch = "x86_64")]
            if let Some($isa) = pulp::x86::V3::try_new() {
                break 'dispatch $isa.vectorize(
                    #[inline(always)]
                    || $body,
                );
            }
            let $isa = $crate::simd::Portable;
            $body
        };
        result
    }};
}
pub(crate) use dispatch;

/// [`Quad`] or [`Oct`].
pub(crate) trait Pack: Pod + Send + Sync {
    type Scalar: Real + Pod;
    const LANES: usize;
    const EPSILON: f64;

    fn narrow(x: f64) -> Self::Scalar;
    fn splat(x: Self::Scalar) -> Self;
    fn lanes(&self) -> &[Self::Scalar];
    fn lanes_mut(&mut self) -> &mut [Self::Scalar];
    fn fma(isa: impl Isa, a: Self, b: Self, c: Self) -> Self;
}

macro_rules! pack {
    ($pack:ident, $scalar:ty, $lanes:expr, $fma:ident) => {
        impl Pack for $pack {
            type Scalar = $scalar;
            const LANES: usize = $lanes;
            const EPSILON: f64 = <$scalar>::EPSILON as f64;

            #[inline(always)]
            fn narrow(x: f64) -> $scalar {
                x as $scalar
            }
            #[inline(always)]
            fn splat(x: $scalar) -> Self {
                Self([x; $lanes])
            }
            #[inline(always)]
            fn lanes(&self) -> &[$scalar] {
                &self.0
            }
            #[inline(always)]
            fn lanes_mut(&mut self) -> &mut [$scalar] {
                &mut self.0
            }
            #[inline(always)]
            fn fma(isa: impl Isa, a: Self, b: Self, c: Self) -> Self {
                isa.$fma(a, b, c)
            }
        }
    };
}
pack!(Quad, f64, 4, fma_quad);
pack!(Oct, f32, 8, fma_oct);

impl Quad {
    pub const ZERO: Self = Self([0.0; 4]);
}

pub(crate) const LANES: usize = 8;

/// Eight `f64` with plain arithmetic, which the compiler vectorises: two [`Quad`]s of a solve.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Lanes(pub [f64; LANES]);

macro_rules! lanewise {
    ($trait:ident, $method:ident) => {
        impl std::ops::$trait for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, std::ops::$trait::$method)
            }
        }
    };
}
lanewise!(Add, add);
lanewise!(Sub, sub);
lanewise!(Mul, mul);

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn splat(x: f64) -> Self {
        Self([x; LANES])
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..LANES {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |x, _| f(x))
    }

    /// From one to eight items, with the last repeated.
    pub fn of<T>(items: &[T], value: impl Fn(&T) -> f64) -> Self {
        Self(std::array::from_fn(|lane| {
            value(&items[lane.min(items.len() - 1)])
        }))
    }

    /// Rows of eight right-hand sides, as the solves take them.
    pub fn as_quads(rows: &mut [Self]) -> &mut [[Quad; 2]] {
        bytemuck::cast_slice_mut(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_multiplies_and_adds() {
        let (a, b) = (
            Quad([1.0, 2.0, 3.0, 4.0]),
            Oct([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]),
        );
        let portable = (
            Portable.fma(a, a, Quad::splat(1.0)).0,
            Portable.fma(b, b, Oct::splat(1.0)).0,
        );
        assert_eq!(portable.0, [2.0, 5.0, 10.0, 17.0]);
        assert_eq!(
            portable,
            dispatch!(|isa| (
                isa.fma(a, a, Quad::splat(1.0)).0,
                isa.fma(b, b, Oct::splat(1.0)).0
            ))
        );
    }
}
