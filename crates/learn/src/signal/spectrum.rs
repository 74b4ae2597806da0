//! Power spectra, and the auction paper's sixteen bands.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use realfft::{RealFftPlanner, num_complex::Complex32};

use super::series::{baseline, mean, peak, scaled};

/// The samples in one of the paper's spectra.
pub const FRAME: usize = 512;
/// The bands that it is divided into.
pub const BANDS: usize = 16;

thread_local! {
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new());
    static WINDOWS: RefCell<BTreeMap<usize, Rc<[f32]>>> = RefCell::default();
}

/// Hands `each` the one-sided power spectrum of every frame, from 0 Hz to half the rate. A frame loses its
/// mean, is multiplied by `window`, and is padded with zeros to the window's length.
fn spectra<'a>(frames: impl Iterator<Item = &'a [f32]>, window: &[f32], mut each: impl FnMut(&[f32])) {
    let transform = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(window.len()));
    let (mut input, mut output) = (transform.make_input_vec(), transform.make_output_vec());
    let (mut scratch, mut power) = (transform.make_scratch_vec(), vec![0.0; output.len()]);
    for frame in frames {
        let mean = mean(frame);
        input[frame.len()..].fill(0.0);
        input.iter_mut().zip(frame).zip(window).for_each(|((to, from), taper)| *to = (from - mean) * taper);
        transform
            .process_with_scratch(&mut input, &mut output, &mut scratch)
            .expect("the plan made the buffers");
        power.iter_mut().zip(&output).for_each(|(power, bin)| *power = bin.norm_sqr());
        each(&power);
    }
}

/// Hands `each` the power spectrum, without 0 Hz, of tapered frames that overlap by half, and counts them. The
/// first is centred on the first sample, with the signal mirrored at its ends.
pub(super) fn overlapping(signal: &[f32], frame: usize, mut each: impl FnMut(&[f32])) -> usize {
    let taper = |at| (std::f32::consts::PI * at as f32 / frame as f32).sin().powi(2);
    let window = WINDOWS
        .with_borrow_mut(|all| all.entry(frame).or_insert_with(|| (0..frame).map(taper).collect()).clone());
    let (hop, last) = (frame / 2, signal.len().saturating_sub(1));
    let at = |index: usize| signal.get(index.min(last)).copied().unwrap_or(0.0);
    let mut padded: Vec<f32> = (1..=hop).rev().map(at).collect();
    padded.extend_from_slice(signal);
    padded.extend((1..=hop).map(|back| at(last.saturating_sub(back))));
    spectra(padded.windows(frame).step_by(hop), &window, |power| each(&power[1..]));
    signal.len() / hop + 1
}

/// The one-sided Fourier transform of `signal`, which it overwrites.
pub(super) fn transform(signal: &mut [f32]) -> Vec<Complex32> {
    let plan = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(signal.len()));
    let mut spectrum = plan.make_output_vec();
    plan.process(signal, &mut spectrum).expect("the plan made the buffer");
    spectrum
}

/// Undoes [`transform`] for a signal of even length, but leaves it multiplied by that length.
pub(super) fn inverse(spectrum: &mut [Complex32]) -> Vec<f32> {
    let plan = PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(2 * (spectrum.len() - 1)));
    let mut signal = plan.make_output_vec();
    plan.process(spectrum, &mut signal).expect("the ends of a real signal's spectrum are real");
    signal
}

/// The logarithm of the power in 16 equal bands up to half the sampling rate, after scaling to unit norm.
///
/// The paper takes one frame of 512 samples. A longer signal gives the mean of its whole frames.
pub fn band_powers(samples: &[f64]) -> [f64; BANDS] {
    let baseline = baseline(samples);
    let samples = scaled(samples, baseline, peak(samples, baseline));
    let mut bands = [0.0; BANDS];
    spectra(samples.chunks_exact(samples.len().clamp(1, FRAME)), &[1.0; FRAME], |power| {
        for (band, bins) in bands.iter_mut().zip(power[1..].chunks(FRAME / 2 / BANDS)) {
            *band += f64::from(mean(bins));
        }
    });
    let norm = bands.iter().map(|band| band * band).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    bands.map(|band| (band / norm).max(1e-12).ln())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_fills_its_own_band_at_any_loudness() {
        let tone = |gain: f64| -> Vec<f64> {
            (0..FRAME)
                .map(|at| 3.0 + gain * (std::f64::consts::TAU * 88.0 * at as f64 / 512.0).sin())
                .collect()
        };
        for bands in [band_powers(&tone(1.0)), band_powers(&tone(1e6))] {
            assert!(bands[5].abs() < 1e-6);
            assert_eq!(bands.iter().filter(|&&band| band > -10.0).count(), 1);
        }
        assert!(band_powers(&[]).iter().all(|band| band.is_finite()));
    }
}
