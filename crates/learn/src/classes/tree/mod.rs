//! Decision trees whose edges are ranges: ID3, C4.5 and INN from many rows at once, and I²NN row by row.
//!
//! All have one shape and one split search, and differ in the questions that they choose.
//!
//! ```
//! use sensemble_learn::classes::{Batch, Samples, tree::{DecisionTree, Rule}};
//!
//! let samples: Samples = [([18.0], 0), ([19.0], 0), ([25.0], 1), ([26.0], 1)].into_iter().collect();
//! let tree = DecisionTree::new(Rule::Inn).fit(&samples);
//! assert_eq!(
//!     tree.table().rules(&["heat"], &["idle", "running"]),
//!     "if heat <= 22: idle 100% of 2\nif heat > 22: running 100% of 2\n"
//! );
//! assert!(tree.predict(&[90.0]).novel);
//! ```

mod adaptive;
mod branching;
mod decision;
mod grow;
mod incremental;
mod leaf;
mod published;
mod rule;
mod search;
mod shape;
mod table;

pub use decision::DecisionTree;
pub use incremental::{Growth, IncrementalTree};
pub use rule::Rule;
pub use search::{conditional_entropy, entropy};
pub use table::{Condition, Row, Table};

/// The noise margins that were given: one for each input, or one for all.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
struct Margins(Vec<f64>);

impl Margins {
    fn of(&self, input: usize) -> Option<f64> {
        let given = self.0.get(if self.0.len() == 1 { 0 } else { input });
        given.copied().filter(|margin| margin.is_finite() && *margin > 0.0)
    }
}
