//! A precision-weighted mean of the related channels that are left, when an outage takes most of them.

/// How far a channel has moved, and the share of its variance that this leaves unknown.
///
/// `relatives` come with their correlations, and `moved` is NaN for one that is missing. A regression would give
/// each survivor only its usual small share.
#[inline(always)]
pub fn follow(relatives: &[(u32, f32)], moved: impl Fn(usize) -> f32) -> (f32, f32) {
    let (mut sum, mut total, mut unknown) = (0.0, 1e-9, 1.0f32);
    for &(relative, level) in relatives {
        let moved = moved(relative as usize);
        if !moved.is_nan() {
            let left = 1.01 - level * level;
            (sum, total, unknown) = (sum + level * moved / left, total + left.recip(), unknown.min(left));
        }
    }
    (sum / total, unknown)
}
