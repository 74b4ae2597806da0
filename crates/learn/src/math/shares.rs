//! Numbers that sum to one.

/// Turns log-odds into probabilities.
#[inline(always)]
pub fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    // Stopping at -30 keeps products of probabilities from becoming subnormal and slow.
    scores.iter_mut().for_each(|score| *score = super::quick::exp((*score - highest).max(-30.0)));
    normalise(scores);
}

/// Makes `weights` sum to one. If they are all zero, they become equal.
#[inline(always)]
pub fn normalise(weights: &mut [f32]) {
    match weights.iter().sum::<f32>() {
        total if total > 0.0 => weights.iter_mut().for_each(|weight| *weight /= total),
        _ => weights.fill(1.0 / weights.len() as f32),
    }
}
