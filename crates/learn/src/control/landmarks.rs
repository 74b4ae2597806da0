//! Online vector quantisation of the trials: where they were made, how long ago, and what they earned.
//!
//! A fitted model answers as readily for what it has never tried as for what it has, and smooths a rare
//! reward away. Landmarks tell the two apart, and keep the rare reward from its first sighting.

use fearless_simd::{f32x16, prelude::*};
use sensemble_core::simd::{LANES, Lanes, flat, flat_mut};
use sensemble_core::stats::RunningMean;
use sensemble_core::{packed, vectorised};
use serde::{Deserialize, Serialize};

use crate::rows::widened;

/// The least radius, in deviations: a twenty-fifth of a setting's range, at which 512 just cover a plane.
const MIN_RADIUS: f32 = 0.14;
/// Once all landmarks are in use, the radius settles where one trial in forty needs a new one.
const WIDENING: f32 = 1.02;
const NARROWING: f32 = 0.9995;
/// A landmark's reward follows its last few trials. The other members have the long memories.
const REWARD_MEMORY: f32 = 6.0;
/// A trial says nothing of places this many radii away, nor after this many rewards earned elsewhere.
const RANGE_RADII: f32 = 4.0;
const HORIZON: f32 = 4000.0;
/// Where the lanes lie that have no landmark yet.
const NOWHERE: Lanes = Lanes([f32::INFINITY; LANES]);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Landmarks {
    /// For each [`LANES`] landmarks, a [`Lanes`] for each axis.
    #[serde(with = "packed")]
    places: Vec<Lanes>,
    /// The variance of what is known at each, as of `aged`. One or more is knowing nothing.
    #[serde(with = "packed")]
    variances: Vec<Lanes>,
    rewards: Vec<RunningMean>,
    capacity: usize,
    aged: u64,
    axes: usize,
    radius: f32,
}

/// A place to ask about.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// The settings, then the context.
    pub features: &'a [f32],
    /// One over the deviation of each of the first [`LANES`] features. Landmarks ignore the rest.
    pub scale: &'a [f32; LANES],
    /// How many rewards the controller has had.
    pub now: u64,
}

/// The landmarks around a query.
struct Neighbourhood {
    /// The nearest landmark within the radius, and its distance.
    nearest: Option<(usize, f32)>,
    /// The least variance that any landmark gives the query, which grows with distance as it does with age.
    variance: f32,
}

impl Landmarks {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, radius: MIN_RADIUS, ..Self::default() }
    }

    /// New axes were zero until now.
    pub fn widen(&mut self, features: usize) {
        let axes = features.min(LANES);
        self.places = widened(&self.places, self.variances.len(), [self.axes, axes], Lanes::ZERO);
        self.axes = axes;
    }

    /// The reward lately earned at `query`, if any, and the uncertainty there: from nearly zero up to one.
    pub fn recall(&self, query: Query) -> (Option<f32>, f32) {
        let Neighbourhood { nearest, variance } = vectorised!(simd => self.search(simd, query));
        let variance = variance + (query.now - self.aged) as f32 / HORIZON;
        (nearest.map(|(at, _)| self.rewards[at].mean), variance.min(1.0).sqrt())
    }

    /// Notes a trial. One that departs from its landmark by more than `tolerance` gets a landmark of its own.
    pub fn note(&mut self, query: Query, reward: f32, tolerance: f32) {
        let age = (query.now - std::mem::replace(&mut self.aged, query.now)) as f32 / HORIZON;
        flat_mut(&mut self.variances).iter_mut().for_each(|variance| *variance += age);
        let fits = |&(at, distance): &(usize, f32)| {
            (self.rewards[at].mean - reward).abs() <= tolerance || distance < 0.25 * MIN_RADIUS
        };
        let at = match vectorised!(simd => self.search(simd, query)).nearest.filter(fits) {
            Some((at, _)) => {
                self.radius = (self.radius * NARROWING).max(MIN_RADIUS);
                at
            }
            None => self.insert(query),
        };
        let variance = &mut flat_mut(&mut self.variances)[at];
        let before = variance.min(1.0);
        *variance = before / (1.0 + before);
        self.rewards[at].add(reward, REWARD_MEMORY.min(1.0 / before));
    }

    /// Writes the settings of the richest of every `of`th landmark, starting from the `first`.
    pub fn most_rewarding(&self, first: usize, of: usize, settings: &mut [f32]) {
        let rewards = self.rewards.iter().enumerate().skip(first).step_by(of);
        if let Some((at, _)) = rewards.max_by(|a, b| a.1.mean.total_cmp(&b.1.mean)) {
            for (setting, axis) in settings.iter_mut().zip(&self.places[at / LANES * self.axes..]) {
                *setting = axis.0[at % LANES];
            }
        }
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.places[..]) + size_of_val(&self.variances[..]) + size_of_val(&self.rewards[..])
    }

    /// Puts a landmark at `query`. When all are in use, the one that knows least is moved there.
    fn insert(&mut self, query: Query) -> usize {
        let mut at = self.rewards.len();
        if at == self.capacity {
            let variances = flat(&self.variances);
            at = (0..at).max_by(|&a, &b| variances[a].total_cmp(&variances[b])).unwrap_or(0);
            self.radius *= WIDENING;
        } else {
            self.rewards.push(RunningMean::default());
            self.variances.resize(at / LANES + 1, NOWHERE);
            self.places.resize(self.variances.len() * self.axes, NOWHERE);
        }
        (self.rewards[at], flat_mut(&mut self.variances)[at]) = (RunningMean::default(), 1.0);
        for (axis, &feature) in
            self.places[at / LANES * self.axes..][..self.axes].iter_mut().zip(query.features)
        {
            axis.0[at % LANES] = feature;
        }
        at
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, query: Query) -> Neighbourhood {
        let zero = f32x16::splat(simd, 0.0);
        let (mut squares, mut blocks, mut variances) = (zero + f32::MAX, zero, zero + f32::MAX);
        let (features, scale) = (&query.features[..self.axes], &query.scale[..self.axes]);
        let growth = (RANGE_RADII * self.radius).powi(-2);
        for block in 0..self.variances.len() {
            let (places, mut square) = (&self.places[block * self.axes..][..self.axes], zero);
            for axis in 0..self.axes {
                let gap = (places[axis].load(simd) - features[axis]) * scale[axis];
                square += gap * gap;
            }
            blocks = square.simd_lt(squares).select(zero + block as f32, blocks);
            squares = squares.min(square);
            variances = variances.min(self.variances[block].load(simd) + square * growth);
        }
        let (least, squares) = (squares.reduce_min(), squares.to_array());
        let lane = squares.iter().position(|&square| square == least).unwrap_or(0);
        let nearest = (blocks.to_array()[lane] as usize * LANES + lane, least.sqrt());
        Neighbourhood {
            nearest: (nearest.1 <= self.radius).then_some(nearest),
            variance: variances.reduce_min(),
        }
    }
}
