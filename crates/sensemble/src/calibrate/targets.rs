//! The US EPA's performance targets, as its `sensortoolkit` 1.1.0 lists them.

use sensemble_core::Quantity;
use sensemble_io::read::ChannelData;
use serde::Serialize;

use super::{Agreement, Precision};

/// What a sensor of one pollutant should reach.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Targets {
    /// What they are for.
    pub pollutant: &'static str,
    /// The unit of the intercept, RMSE and SD.
    pub unit: &'static str,
    /// The slope's greatest distance from one.
    pub slope: f64,
    /// The intercept's greatest size.
    pub intercept: f64,
    /// The least R².
    pub r2: f64,
    /// The greatest RMSE.
    pub rmse: f64,
    /// The NRMSE, in percent, that will do instead.
    pub nrmse: Option<f64>,
    /// The greatest standard deviation between units.
    pub sd: f64,
    /// The coefficient of variation, in percent, that will do instead.
    pub cv: f64,
}

impl Targets {
    /// None for another quantity or another unit. Particles without a unit are taken to be in µg/m³,
    /// while gases are given in too many units to assume one.
    pub(super) fn of(reference: &ChannelData) -> Option<Self> {
        let particles = Self {
            pollutant: "PM2.5",
            unit: "µg/m³",
            slope: 0.35,
            intercept: 5.0,
            r2: 0.7,
            rmse: 7.0,
            nrmse: Some(30.0),
            sd: 5.0,
            cv: 30.0,
        };
        let gas = Self { unit: "ppb", rmse: 15.0, nrmse: None, ..particles };
        let targets = match Quantity::named(&reference.quantity)? {
            Quantity::Pm25 => particles,
            Quantity::Pm10 => Self { pollutant: "PM10", intercept: 10.0, rmse: 14.0, ..particles },
            Quantity::Ozone => Self { pollutant: "O3", slope: 0.2, r2: 0.8, rmse: 5.0, ..gas },
            Quantity::NitrogenDioxide => Self { pollutant: "NO2", ..gas },
            Quantity::SulphurDioxide => Self { pollutant: "SO2", ..gas },
            Quantity::CarbonMonoxide => Self {
                pollutant: "CO",
                unit: "ppm",
                slope: 0.2,
                intercept: 0.05,
                r2: 0.8,
                rmse: 0.15,
                sd: 0.02,
                ..gas
            },
            _ => return None,
        };
        let plain = |unit: &str| {
            unit.to_lowercase().replace(['µ', 'μ'], "u").replace('³', "3").replace(['/', ' ', '^', '-'], "")
        };
        let fits = reference
            .unit
            .as_deref()
            .map_or(targets.is_daily(), |unit| plain(unit).starts_with(&plain(targets.unit)));
        fits.then_some(targets)
    }

    /// Whether 24-hour averages are reported as well as hourly ones.
    pub(super) fn is_daily(&self) -> bool {
        self.nrmse.is_some()
    }

    /// Whether slope, intercept, R² and error are each on target.
    pub(super) fn judge(&self, Agreement { slope, intercept, r2, rmse, nrmse, .. }: &Agreement) -> [bool; 4] {
        let error = *rmse <= self.rmse || self.nrmse.is_some_and(|most| *nrmse <= most);
        [(slope - 1.0).abs() <= self.slope, intercept.abs() <= self.intercept, *r2 >= self.r2, error]
    }

    pub(super) fn judge_precision(&self, precision: &Precision) -> bool {
        precision.sd <= self.sd || precision.cv <= self.cv
    }
}
