//! The simulated town's true weather and air.

use std::f64::consts::TAU;

use sensemble_engine::{Clock, Time};
use sensemble_learn::Random;

pub const PER_DAY: usize = 96;
pub const STEPS: usize = 60 * PER_DAY;
/// 1 March 2025, in days since 1970.
const FIRST_DAY: i64 = 20_148;
/// The middle of the smoke event, in days.
const SMOKE_DAY: f64 = 41.5;

pub fn time_of(step: usize) -> Time {
    FIRST_DAY * Clock::DAY + step as i64 * (Clock::DAY / PER_DAY as i64)
}

/// A smoothed Ornstein-Uhlenbeck process about zero, with a standard deviation of about one.
pub struct RedNoise {
    random: Random,
    pull: f64,
    rough: f64,
    smooth: f64,
}

impl RedNoise {
    /// It forgets where it was in about `hours`.
    pub fn new(random: &mut Random, hours: f64) -> Self {
        let pull = (24.0 / PER_DAY as f64 / hours).min(0.3);
        Self { random: Random::new(random.bits()), pull, rough: 0.0, smooth: 0.0 }
    }

    pub fn advance(&mut self) -> f64 {
        self.rough += (2.0 * self.pull).sqrt() * self.random.normal() - self.pull * self.rough;
        self.smooth += 0.3 * (self.rough - self.smooth);
        self.smooth
    }
}

/// The truth at one step, in °C, %, hPa, m/s and µg/m³.
#[derive(Clone, Copy)]
pub struct Air {
    pub temperature: f64,
    pub humidity: f64,
    pub pressure: f64,
    pub wind: f64,
    pub particles: f64,
    pub ozone: f64,
    pub benzene: f64,
}

pub fn simulate(random: &mut Random) -> Vec<Air> {
    let mut causes = [30.0, 14.0, 50.0, 6.0, 10.0, 12.0, 3.0].map(|hours| RedNoise::new(random, hours));
    let air = |step: usize| {
        let [warmth, moisture, front, gusts, haze, oxidants, fumes] =
            causes.each_mut().map(RedNoise::advance);
        let day = step as f64 / PER_DAY as f64;
        let sun = (TAU * (day - 0.375)).sin();
        let traffic = (2.0 * TAU * (day - 0.33)).cos().max(0.0);
        let smoke = (-((day - SMOKE_DAY) / 0.3).powi(2)).exp();
        let temperature = 8.0 + 0.12 * day + 3.5 * sun + 3.0 * warmth;
        let wind = 3.5 * (0.4 * gusts + 0.12 * sun).exp();
        let particles = 14.0 * (0.45 * haze - 0.15 * gusts + 0.2 * traffic).exp() + 110.0 * smoke;
        // Benzene builds up in still air and evaporates in warm air. Its sources also wane over the weeks.
        let sources = (1.0 - day / 150.0) * (0.05 * fumes).exp();
        Air {
            temperature,
            humidity: 100.0 / (1.0 + (0.35 * sun - 0.5 * moisture - 0.8).exp()),
            pressure: 1013.0 + 7.0 * front,
            wind,
            particles,
            ozone: 55.0 * (0.2 * sun + 0.3 * oxidants).exp(),
            benzene: sources
                * (0.5 * particles.powf(0.7) / wind.sqrt() + 0.12 * (temperature - 12.0).max(0.0)),
        }
    };
    (0..STEPS).map(air).collect()
}
