//! Principal component analysis.

use sensemble_core::{kernels::dot, packed};
use serde::{Deserialize, Serialize};

use crate::rows::cell;

/// The directions in which rows vary most.
///
/// ```
/// let rows = [[1.0, 2.0], [2.0, 4.1], [3.0, 5.9], [4.0, 8.0]];
/// let pca = sensemble_learn::Pca::fit(&rows, 0.98);
/// assert_eq!(pca.project(&[2.5, 5.0]), [0.0]);
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pca {
    #[serde(with = "packed")]
    centre: Vec<f64>,
    #[serde(with = "packed")]
    components: Vec<f64>,
    variances: Vec<f64>,
}

impl Pca {
    /// Keeps the fewest components that hold `share` of the variance of `rows`: none, if nothing varies.
    /// A missing value counts as its input's mean.
    pub fn fit(rows: &[impl AsRef<[f64]>], share: f64) -> Self {
        let width = rows.iter().map(|row| row.as_ref().len()).max().unwrap_or(0);
        let mean = |input| {
            let values = rows.iter().map(|row| cell(row.as_ref(), input)).filter(|value| !value.is_nan());
            values.zip(1..).fold(0.0, |mean, (value, count)| mean + (value - mean) / f64::from(count))
        };
        let mut pca = Self { centre: (0..width).map(mean).collect(), ..Self::default() };
        let mut matrix: Vec<Vec<f64>> = rows.iter().map(|row| pca.centred(row.as_ref())).collect();
        let unit = matrix.iter().flatten().fold(f64::MIN_POSITIVE, |most, value| value.abs().max(most));
        matrix.iter_mut().flatten().for_each(|value| *value /= unit);

        // The rows and their scatter matrix have the same principal axes, so the smaller is used.
        let tall = rows.len() > width;
        let mut axes = if tall { scatter(&matrix, width) } else { matrix };
        orthogonalise(&mut axes);
        let weigh = |axis: Vec<f64>| (dot(&axis, &axis).powf(if tall { 0.5 } else { 1.0 }), axis);
        let mut axes: Vec<_> = axes.into_iter().map(weigh).collect();
        axes.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (total, mut kept) = (axes.iter().map(|axis| axis.0).sum::<f64>(), 0.0);
        for (squares, axis) in axes {
            if kept >= share * total || squares <= 1e-14 * total {
                break;
            }
            kept += squares;
            let largest = axis.iter().copied().reduce(|a, b| if b.abs() > a.abs() { b } else { a });
            let length = dot(&axis, &axis).sqrt().copysign(largest.unwrap_or(1.0));
            pca.components.extend(axis.iter().map(|value| value / length));
            pca.variances.push(squares * unit * unit / (rows.len() - 1) as f64);
        }
        pca
    }

    /// Where `row` lies along each component.
    pub fn project(&self, row: &[f64]) -> Vec<f64> {
        let centred = self.centred(row);
        self.components().map(|component| dot(component, &centred)).collect()
    }

    /// The components, greatest first. Each has length one, and its largest element is positive.
    pub fn components(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.components.chunks(self.centre.len().max(1))
    }

    /// The variance along each component.
    pub fn variances(&self) -> &[f64] {
        &self.variances
    }

    fn centred(&self, row: &[f64]) -> Vec<f64> {
        let deviations = self.centre.iter().enumerate().map(|(input, centre)| cell(row, input) - centre);
        deviations.map(|deviation| if deviation.is_nan() { 0.0 } else { deviation }).collect()
    }
}

fn scatter(rows: &[Vec<f64>], width: usize) -> Vec<Vec<f64>> {
    let mut scatter = vec![vec![0.0; width]; width];
    for row in rows {
        for (sums, factor) in scatter.iter_mut().zip(row) {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
        }
    }
    scatter
}

/// Hestenes's method: rotates pairs of rows until all are at right angles. Each is then a singular vector times
/// its singular value.
fn orthogonalise(rows: &mut [Vec<f64>]) {
    let mut squares: Vec<f64> = rows.iter().map(|row| dot(row, row)).collect();
    let negligible = 1e-30 * squares.iter().sum::<f64>();
    for _ in 0..60 {
        let mut settled = true;
        for (i, j) in (0..squares.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let [a, b] = rows.get_disjoint_mut([i, j]).expect("two rows");
            let overlap = dot(a, b);
            if overlap.abs() <= negligible.max(1e-13 * (squares[i] * squares[j]).sqrt()) {
                continue;
            }
            let (sin, cos) = (0.5 * (2.0 * overlap).atan2(squares[i] - squares[j])).sin_cos();
            a.iter_mut()
                .zip(&mut *b)
                .for_each(|(a, b)| (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a));
            (squares[i], squares[j], settled) = (dot(a, a), dot(b, b), false);
        }
        if settled {
            break;
        }
    }
}
