//! A dictionary of features as a row.

use pyo3::{exceptions::PyTypeError, prelude::*, types::PyDict};

/// The values of `features` at the places that `places` gives their names, and whether every name has a place.
pub fn row(places: &Bound<PyDict>, features: &Bound<PyDict>) -> PyResult<(Vec<f64>, bool)> {
    let (mut row, mut complete) = (vec![f64::NAN; places.len()], true);
    for (name, value) in features {
        let number = match value.extract() {
            Ok(number) => number,
            Err(_) if value.is_none() || value.get_type().name()? == "NAType" => f64::NAN,
            Err(_) => {
                return Err(PyTypeError::new_err(format!(
                    "the feature {name:?} is {value:?}, which is no number. Encode it as numbers, or leave it out"
                )));
            }
        };
        match places
            .get_item(&name)?
            .map(|place| place.extract::<usize>())
            .transpose()?
            .and_then(|at| row.get_mut(at))
        {
            Some(cell) => *cell = number,
            None => complete = false,
        }
    }
    Ok((row, complete))
}
