//! Slice kernels, dispatched at run time to the widest instructions that the processor has.

use std::f32::consts::{LN_2, LOG2_E};

use pulp::{Arch, Simd, WithSimd};

/// Runs `kernel` compiled for this processor's vector instructions.
///
/// Mark the closure `#[inline(always)]`, and whatever it calls, or it compiles for the baseline.
#[inline(always)]
pub fn vectorized<R>(kernel: impl FnOnce() -> R) -> R {
    struct Kernel<F>(F);
    impl<R, F: FnOnce() -> R> WithSimd for Kernel<F> {
        type Output = R;
        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) -> R {
            (self.0)()
        }
    }
    Arch::new().dispatch(Kernel(kernel))
}

/// Asks for `items` to be brought into the cache. Scattered reads then wait together.
#[inline(always)]
pub fn prefetch<T>(items: &[T]) {
    for _line in items.chunks((64 / size_of::<T>()).max(1)) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line.as_ptr().cast());
        }
    }
}

/// Σ term(aᵢ, bᵢ), in a fixed order that vectorises. For use inside [`vectorized`].
#[inline(always)]
pub fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    const LANES: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let mut sum = sums.iter().sum();
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sum += term(a, b);
    }
    sum
}

/// eˣ to about 1e-6 relative, without branches; 0 below -60, so that products of results never
/// become slow subnormals. For use inside [`vectorized`].
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding 1.5 · 2²³ rounds to an integer and leaves it in the low bits.
    const ROUND: f32 = 12_582_912.0;
    // ln 2 in two parts; the first has few enough bits for n times it to be exact.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    let clamped = x.clamp(-60.0, 88.0);
    let shifted = clamped * LOG2_E + ROUND;
    let n = shifted - ROUND;
    // eˣ = 2ⁿ eʳ with |r| ≤ ln 2 / 2
    let r = clamped - n * LN_2_HIGH - n * LN_2_LOW;
    let tail = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * tail));
    let power = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    if x < -60.0 { 0.0 } else { series * power }
}

/// ln x to about 1e-7, without branches, for finite `x`; values below the smallest normal count
/// as it. For use inside [`vectorized`].
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    // x = 2ⁿ m with m in [√½, √2), and ln m = 2 atanh((m - 1)/(m + 1))
    let bits = x.max(f32::MIN_POSITIVE).to_bits() as i32;
    let n = bits.wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let m = f32::from_bits(bits.wrapping_sub(n << 23) as u32);
    let s = (m - 1.0) / (m + 1.0);
    let t = s * s;
    n as f32 * LN_2 + s * (2.0 + t * (2.0 / 3.0 + t * (2.0 / 5.0 + t * (2.0 / 7.0))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn exp_and_ln_match_the_standard_library() {
        for x in (-5900..8000).map(|i| i as f32 / 100.0) {
            assert_relative_eq!(exp(x), x.exp(), max_relative = 1e-6, epsilon = 0.0);
            assert_relative_eq!(ln(x.exp()), x, max_relative = 1e-6, epsilon = 3e-7);
        }
        assert_eq!(exp(f32::NEG_INFINITY), 0.0);
        assert!(ln(0.0).is_finite());
    }
}
