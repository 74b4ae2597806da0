//! Bosse's envelope code: a seismogram as a short string of peak heights.

use sensemble_core::stats::quantile;

use super::series::{baseline, peak};

/// The 54 heights, from silence to overflow. With [`PAUSE`] they make 55 symbols.
const HEIGHTS: &[u8; 54] = b"0abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ!";
const PAUSE: char = '*';

/// Seconds that a peak is held in the first pass: 16 samples at the paper's 100 Hz.
const FINE: f64 = 0.16;
/// First-pass peaks in a symbol, which makes 64 samples at 100 Hz.
const PEAKS_IN_SYMBOL: usize = 4;
/// A peak is activity if it is this many times the background, which the paper leaves open.
const ACTIVE: f64 = 3.0;
/// Silent symbols in a row that part two bursts.
const SILENCE: usize = 3;

/// Codes the active part of a signal, with one symbol for each 0.64 s and `*` between bursts.
///
/// `Z` stands for `full_scale` and `!` for more. Without a full scale, it is the signal's own peak.
///
/// ```
/// let mut samples = vec![0.0; 2000];
/// (samples[640], samples[704], samples[1600]) = (52.0, -26.0, 1.0);
/// assert_eq!(sensemble_learn::signal::envelope_code(&samples, 100.0, None), "Zz*a");
/// ```
pub fn envelope_code(samples: &[f64], rate: f64, full_scale: Option<f64>) -> String {
    let centre = baseline(samples);
    let held = ((FINE * rate).round() as usize).max(1);
    let peaks: Vec<f64> = samples.chunks(held).map(|chunk| peak(chunk, centre)).collect();
    // The quietest tenth is background even when an event fills most of the record.
    let threshold = ACTIVE * quantile(peaks.clone(), 0.1).unwrap_or(0.0);
    let is_active = |peak: &f64| *peak > threshold;
    let (Some(first), Some(last)) = (peaks.iter().position(is_active), peaks.iter().rposition(is_active))
    else {
        return "0".into();
    };
    let scale = full_scale.unwrap_or_else(|| peak(&peaks, 0.0));
    let (mut code, mut silent) = (String::new(), 0);
    for height in peaks[first..=last].chunks(PEAKS_IN_SYMBOL).map(|chunk| peak(chunk, 0.0)) {
        if !is_active(&height) {
            silent += 1;
            continue;
        }
        match std::mem::take(&mut silent) {
            SILENCE.. => code.push(PAUSE),
            short => code.extend(std::iter::repeat_n('0', short)),
        }
        code.push(HEIGHTS[((height / scale * 52.0).ceil() as usize).clamp(1, 53)] as char);
    }
    code
}

/// A code as `length` numbers from 0 to 53, for a learner. Pauses, and what lies past its end, are silence.
pub fn code_levels(code: &str, length: usize) -> Vec<f64> {
    let level = |symbol| HEIGHTS.iter().position(|&height| height == symbol).unwrap_or(0) as f64;
    code.bytes().map(level).chain(std::iter::repeat(0.0)).take(length).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overflow_silence_and_levels() {
        let mut samples = vec![7.0; 2000];
        assert_eq!(envelope_code(&samples, 100.0, None), "0");
        (samples[640], samples[768]) = (107.0, 9.0);
        let code = envelope_code(&samples, 100.0, Some(52.0));
        assert_eq!(code, "!0b");
        assert_eq!(code_levels(&code, 4), [53.0, 0.0, 2.0, 0.0]);
    }
}
