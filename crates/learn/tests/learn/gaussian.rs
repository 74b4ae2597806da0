//! The Gaussian process and PCA, against scikit-learn 1.9 on simulated rows.

use sensemble_learn::{
    Pca,
    classes::{
        Batch, Samples,
        gaussian::{GaussianProcess, Kernel, Tuning},
    },
};

fn row(step: u32) -> [f64; 3] {
    let step = f64::from(step);
    [(step * 1.7).sin(), 2.0 * (step * 0.61).cos(), (step * step * 0.13).sin()]
}

fn samples(rows: u32, classes: usize) -> Samples {
    let class = |step: u32, [a, b, c]: [f64; 3]| a * b + c + 0.5 * (f64::from(step) * 5.3).sin() + 1.0;
    (0..rows).map(|step| (row(step), (class(step, row(step)) as usize).min(classes - 1))).collect()
}

fn fixed(variance: f64, length: f64, samples: &Samples) -> GaussianProcess {
    GaussianProcess::new(Tuning::Fixed(Kernel { variance, length })).fit(samples)
}

#[track_caller]
fn assert_near(ours: &[f64], expected: &[f64], tolerance: f64) {
    let near =
        ours.len() == expected.len() && ours.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance);
    assert!(near, "{ours:?} against {expected:?}");
}

/// `GaussianProcessClassifier(ConstantKernel(variance) * RBF(length), optimizer=None)`. With three classes it
/// gives the mean of their likelihoods, which is a third of ours.
#[test]
fn a_fixed_kernel_agrees_with_scikit_learn() {
    for (classes, variance, length, likelihood, second_class) in [
        (2, 4.0, 1.3, -35.500_710_632, [0.113_738, 0.904_196, 0.593_928, 0.302_871]),
        (2, 900.0, 0.7, -31.996_299_003, [0.344_855, 0.668_648, 0.584_273, 0.329_832]),
        (3, 9.0, 2.0, -119.493_517_297, [0.116_589, 0.540_021, 0.524_41, 0.211_973]),
    ] {
        let model = fixed(variance, length, &samples(75, classes));
        assert_near(&[model.log_likelihood()], &[likelihood], 1e-6);
        let said: Vec<_> = (500..504).map(|step| model.predict(&row(step)).probabilities[1]).collect();
        assert_near(&said, &second_class, 1e-3);
    }
}

#[test]
fn the_gradient_agrees_with_finite_differences() {
    for (classes, variance, length) in [(2, 4.0, 1.3), (2, 900.0, 0.7), (3, 0.3, 5.0)] {
        let samples = samples(75, classes);
        let at =
            |by: f64, along: f64| fixed(variance * by.exp(), length * along.exp(), &samples).log_likelihood();
        let differences = [(at(1e-3, 0.0) - at(-1e-3, 0.0)) / 2e-3, (at(0.0, 1e-3) - at(0.0, -1e-3)) / 2e-3];
        assert_near(&fixed(variance, length, &samples).gradient(&samples), &differences, 1e-4);
    }
}

/// `GaussianProcessClassifier(ConstantKernel() * RBF())`.
#[test]
fn the_search_finds_the_kernel_that_scikit_learn_finds() {
    let model = GaussianProcess::new(Tuning::Optimised).fit(&samples(330, 2));
    assert_near(&[model.log_likelihood()], &[-87.124_518], 0.01);
    // The search ends when little likelihood is left to gain, and along the variance it is nearly flat.
    assert_near(&[model.kernel().variance / 120.717], &[1.0], 0.25);
    assert_near(&[model.kernel().length / 2.145_95], &[1.0], 0.1);
}

#[test]
fn no_rows_one_class_and_equal_rows_are_fitted() {
    let fit = |rows: &[([f64; 1], usize)]| GaussianProcess::default().fit(&rows.iter().copied().collect());
    assert!(fit(&[]).predict(&[1.0]).probabilities.is_empty());
    assert_eq!(fit(&[([1.0], 2)]).predict(&[1.0]).probabilities, [0.0, 0.0, 1.0]);
    assert_near(&fit(&[([1.0], 0), ([1.0], 1)]).predict(&[f64::NAN]).probabilities, &[0.5, 0.5], 1e-6);
}

/// `PCA(0.98)`, with more rows than inputs and with fewer.
#[test]
fn pca_agrees_with_scikit_learn() {
    let cases: [(u32, u32, &[f64], &[f64]); 2] = [
        (
            60,
            5,
            &[5.493_144_896, 1.594_456_558, 0.899_672_502],
            &[-3.120_953_721, 1.672_687_469, 0.440_731_1],
        ),
        (4, 9, &[8.999_013_567, 0.692_524_02], &[-3.427_326_823, -4.215_054_338]),
    ];
    for (rows, width, variances, projected) in cases {
        let mixed = |step: u32| -> Vec<f64> {
            let input = |input: f64| {
                let shared: f64 =
                    row(step).iter().zip([1.0, 2.0, 3.0]).map(|(x, k)| x * (input * k * 0.9).cos()).sum();
                shared + 0.05 * (f64::from(step) * input * 2.1).sin() + input
            };
            (0..width).map(f64::from).map(input).collect()
        };
        let pca = Pca::fit(&(0..rows).map(mixed).collect::<Vec<_>>(), 0.98);
        assert_near(pca.variances(), variances, 1e-8);
        assert_near(&pca.project(&mixed(500)), projected, 1e-8);
    }
}

#[test]
fn pca_takes_missing_values_and_rows_that_do_not_vary() {
    let pca = Pca::fit(&[vec![1.0, 5.0], vec![3.0, f64::NAN], vec![2.0]], 1.0);
    assert_eq!(pca.components().collect::<Vec<_>>(), [[1.0, 0.0]]);
    assert_eq!(pca.project(&[f64::INFINITY]), [0.0]);
    assert!(Pca::fit(&[[1.0, 2.0]; 3], 1.0).project(&[0.0, 0.0]).is_empty());
    assert!(Pca::fit(&[[0.0]; 0], 1.0).variances().is_empty());
}
