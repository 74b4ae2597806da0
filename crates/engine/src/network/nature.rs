//! What a channel's type says about how it can behave.

use sensemble_core::{Channel, Kind, Limits, Quantity};

/// All that the tests know of a channel before its readings.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Nature {
    pub limits: Limits,
    /// A value that stands for a state, such as a variable wind.
    pub code: Option<f64>,
    pub quantity: Option<Quantity>,
    /// It is set, not measured: a set-point, a switch or a code.
    pub is_control: bool,
    pub is_setpoint: bool,
    /// It rests and then bursts, or adds such bursts up.
    pub is_total: bool,
    pub is_counter: bool,
    pub is_direction: bool,
}

impl Nature {
    pub fn of(channel: &Channel) -> Self {
        Self {
            limits: channel.limits,
            code: channel.circle.code,
            quantity: channel.quantity.or_else(|| Quantity::measured_in(channel.unit.as_deref()?)),
            is_control: matches!(channel.kind, Kind::Setpoint | Kind::Switch | Kind::Code | Kind::Classes(_)),
            is_setpoint: channel.kind == Kind::Setpoint,
            is_total: matches!(channel.kind, Kind::Amount | Kind::Counter)
                || channel.quantity == Some(Quantity::Precipitation),
            is_counter: channel.kind == Kind::Counter,
            is_direction: channel.kind == Kind::Direction,
        }
    }

    /// Whether it is a state of air, water or soil, which nothing switches on or off.
    pub fn is_inert(&self) -> bool {
        self.quantity.is_some_and(Quantity::is_inert)
    }

    /// Whether it is something that a machine delivers, and so may start or stop at once.
    pub fn is_switched(&self) -> bool {
        self.quantity.is_some_and(Quantity::is_switched)
    }
}
