//! What a channel should read: a regression on its witnesses, with a state-space model of the residuals.
//!
//! The causal pass and hindsight share all of it. They differ in the window and in the steps they may see.

mod bounds;
mod design;
mod hours;
mod interval;
mod profile;
mod random_walk;
mod regression;
mod relatives;
mod selection;
mod shape;
mod skill;
mod smoother;
mod spline;
mod state_space;
mod variogram;

pub use design::{DAILY_TERMS, DesignMatrix, Series, Term, daily_terms, gaps};
pub use interval::{Estimate, NINETY_PERCENT, adapt_multiplier, multiplier_for};
pub use profile::{FEWEST_READINGS, Profile, magnification};
pub use random_walk::RandomWalk;
pub use regression::{ORDINARY, Regression, Regressors, robust_weight};
pub use relatives::follow;
pub use selection::{is_gappy, select_regressors};
pub use shape::Shape;
pub use skill::{Absence, Skill};
pub use smoother::{SMOOTHED_TOGETHER, smooth};
pub use spline::Spline;
pub use state_space::{KalmanState, StateSpace};
pub use variogram::{PERSISTENCE_LAG, Variogram, blend};
