//! Finds a window's faults in rounds: compare each channel with its peers, blame, and compare again without the blamed.

use rayon::prelude::*;
use sensemble_core::kernels;

use super::track::Track;
use crate::network::{
    estimate::{DesignMatrix, ORDINARY, Regression, Regressors, Series, Shape, gaps, robust_weight},
    faults::{
        Finding, Norms, Standing, Test, Trust,
        agents::residual::{FAR, Residuals, WILD, unrest},
    },
    groups::Links,
};

/// The second round sees the peers without the faults that the first one found.
const ROUNDS: usize = 2;
/// A departure is an echo if this share of it comes from a peer's.
const ECHO: f32 = 0.3;

/// One channel beside its peers.
pub struct Comparison {
    regression: Regression,
    /// The scores that the peers expect.
    pub expected: Vec<f32>,
    /// Every reading's distance from that.
    pub residuals: Vec<f32>,
    pub norms: Norms,
    /// Each reading's weight in a fit.
    pub weights: Vec<f32>,
    /// How far off the peers are themselves, on average.
    pub unrest: Vec<f32>,
    /// The share of their testimony that is absent.
    pub blind: Vec<f32>,
}

/// Records each track's findings, and leaves in `design` the trusted scores with first estimates for the rest.
pub fn detect(
    tracks: &mut [Track],
    trusts: &[Trust],
    links: &Links,
    design: &mut DesignMatrix,
) -> Vec<Comparison> {
    let peers = |(channel, track): (usize, &mut Track)| {
        track.standing = Standing::of(links, channel, &track.trusted);
        let peers = if track.standing == Standing::Alone { Vec::new() } else { links.peers(channel) };
        let unexplained = peers.first().map_or(1.0, |peer| 1.0 - peer.level * peer.level) * 3.0;
        Regressors { witnesses: peers.iter().map(|peer| peer.other).collect(), unexplained }
    };
    let selections: Vec<Regressors> = tracks.par_iter_mut().enumerate().map(peers).collect();
    let near =
        |track: &Track| Series::bridging(&kernels::map(&track.shown(), |score| score.clamp(-FAR, FAR)));
    design.channels = tracks.par_iter().map(near).collect();

    let mut comparisons: Vec<Comparison> = Vec::new();
    for round in 1..=ROUNDS {
        let compare = |(channel, track): (usize, &Track)| {
            let earlier = comparisons.get(channel).map(|comparison| &comparison.weights[..]);
            Comparison::new(design, channel, track, &selections[channel], earlier)
        };
        comparisons = tracks.par_iter().enumerate().map(compare).collect();
        listen(&mut comparisons, tracks);
        let candidates: Vec<Vec<Finding>> = tracks
            .par_iter()
            .zip(&comparisons)
            .map(|(track, comparison)| comparison.scan(track, round == ROUNDS))
            .collect();
        let blame = |channel: usize| {
            let own = |finding: &&Finding| !is_passed_on(finding, channel, tracks, &comparisons, &candidates);
            // A fault bends the first fit towards itself, so the second does without every candidate.
            let counts = |finding: &&Finding| round < ROUNDS || finding.flag(&trusts[channel]).is_some();
            candidates[channel].iter().filter(own).filter(counts).cloned().collect()
        };
        let findings: Vec<Vec<Finding>> = (0..tracks.len()).into_par_iter().map(blame).collect();
        let limit = if round == ROUNDS { f32::MAX } else { FAR };
        let renew =
            |((track, comparison), findings): ((&mut Track, &mut Comparison), Vec<Finding>)| {
                track.conclude(findings);
                kernels::update(&mut comparison.weights, &track.trusted, move |w, score| {
                    if score.is_nan() { 0.0 } else { w }
                });
                comparison.completed(track, limit)
            };
        design.channels = tracks.par_iter_mut().zip(&mut comparisons).zip(findings).map(renew).collect();
    }
    // A wide window is large, and the fills can use this memory.
    comparisons
        .iter_mut()
        .for_each(|comparison| (comparison.residuals, comparison.unrest) = Default::default());
    comparisons
}

/// Tells each channel how its peers fare.
fn listen(comparisons: &mut [Comparison], tracks: &[Track]) {
    let voice = |(comparison, track): (&Comparison, &Track)| {
        let sharpness = comparison.norms.residual.recip();
        let unrest = kernels::zip(&comparison.residuals, &track.trusted, move |r, s| {
            unrest(if s.is_nan() { s } else { r * sharpness })
        });
        (unrest, kernels::map(&track.shown(), |score| f32::from(!score.is_nan())))
    };
    let fusing: Vec<_> = comparisons.par_iter().zip(tracks).map(voice).collect();
    comparisons.par_iter_mut().for_each(|comparison| {
        let (rows, each) = (comparison.expected.len(), (comparison.regression.terms.len() as f32).recip());
        let unrest: Vec<_> = comparison.peers().map(|peer| (&fusing[peer].0[..], each)).collect();
        let present: Vec<_> =
            comparison.regression.shares().map(|(peer, share)| (&fusing[peer].1[..], share)).collect();
        comparison.unrest = kernels::combine(&unrest, rows);
        comparison.blind = kernels::map(&kernels::combine(&present, rows), |heard| 1.0 - heard);
    });
}

/// Whether a departure is mostly the echo of a peer's worse one.
fn is_passed_on(
    finding: &Finding,
    channel: usize,
    tracks: &[Track],
    comparisons: &[Comparison],
    all: &[Vec<Finding>],
) -> bool {
    if finding.test() != Test::Residual || tracks[channel].standing == Standing::Paired {
        return false;
    }
    let total = |values: &[f32], mask: &[f32]| {
        kernels::total(&kernels::zip(values, mask, move |v, m| if m.is_nan() { m } else { v })).0
    };
    let residuals = &comparisons[channel].residuals[finding.rows.clone()];
    let mut echo = 0.0;
    for (peer, factor) in comparisons[channel].regression.witnesses() {
        for other in all[peer].iter().filter(|other| other.evidence.strength > finding.evidence.strength) {
            let rows = finding.overlap(other);
            if !rows.is_empty() {
                echo -=
                    factor * total(&comparisons[peer].residuals[rows.clone()], &tracks[peer].trusted[rows]);
            }
        }
    }
    echo / total(residuals, residuals) > ECHO
}

impl Comparison {
    fn new(
        design: &DesignMatrix,
        channel: usize,
        track: &Track,
        peers: &Regressors,
        earlier: Option<&[f32]>,
    ) -> Self {
        let first = || kernels::map(&track.trusted, move |score| f32::from(score.abs() < WILD));
        let regression = match earlier {
            _ if peers.witnesses.is_empty() => Regression::default(),
            Some(weights) => Regression::fit(design, channel, peers, &[], weights),
            None => Regression::fit(design, channel, peers, &[], &first()),
        };
        let expected = regression.predict(design);
        let residuals = kernels::zip(&track.scores, &expected, move |score, e| score.clamp(-FAR, FAR) - e);
        let trusted =
            kernels::zip(&residuals, &track.trusted, move |r, score| if score.is_nan() { score } else { r });
        let norms = Norms::of(&trusted, peers.witnesses.len(), track.standing, &track.profile);
        let weights =
            kernels::map(&residuals, move |residual| robust_weight(residual, ORDINARY * norms.residual));
        Self { regression, expected, residuals, norms, weights, unrest: Vec::new(), blind: Vec::new() }
    }

    pub fn peers(&self) -> impl Iterator<Item = usize> {
        self.regression.witnesses().map(|(peer, _)| peer)
    }

    /// What the peers have against a track. Spikes wait for the last round, as the robust weights see to them.
    fn scan(&self, track: &Track, is_last: bool) -> Vec<Finding> {
        let Track { scores, profile, standing, .. } = track;
        if profile.shape != Shape::Level || *standing == Standing::Alone {
            return Vec::new();
        }
        let Self { expected, residuals, unrest, blind, .. } = self;
        let (norms, standing, resolution) = (self.norms, *standing, profile.resolution);
        let window = Residuals { scores, expected, residuals, unrest, blind, norms, standing, resolution };
        window.scan(is_last)
    }

    /// The trusted scores within `limit`, and elsewhere what the peers expect.
    fn completed(&self, track: &Track, limit: f32) -> Series {
        let mut scores = kernels::map(&track.shown(), move |score| score.clamp(-limit, limit));
        let residuals =
            Series::bridging(&kernels::zip(&scores, &self.expected, move |score, expected| score - expected));
        for gap in gaps(&scores).collect::<Vec<_>>() {
            // The residuals at its ends say little about the middle of a long gap.
            let kept =
                if self.regression.terms.is_empty() { 1.0 } else { (12.0 / gap.len() as f32).min(1.0) };
            gap.for_each(|row| scores[row] = self.expected[row] + kept * residuals.at(0)[row]);
        }
        Series::bridging(&scores)
    }
}
