//! Frames in and out, as lists of named columns.

use std::{collections::HashMap, sync::Arc};

use numpy::{
    PyArray1, PyReadonlyArray1,
    datetime::{Datetime, units::Microseconds},
};
use pyo3::{IntoPyObjectExt, prelude::*, types::PyString};
use sensemble::io::{
    Frame,
    read::{Notation, parts::widened},
    results::{Column, Units},
};

type Stamp = Datetime<Microseconds>;

/// NumPy's "not a time".
const NO_TIME: i64 = i64::MIN;

#[derive(FromPyObject)]
pub enum Values<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Times(PyReadonlyArray1<'py, Stamp>),
    Texts(Vec<String>),
}

/// A name, the seconds east of UTC if its times are in UTC, columns, and their units.
#[derive(FromPyObject)]
pub struct Given<'py>(String, Option<i32>, Vec<(String, Values<'py>)>, Units);

impl From<Given<'_>> for Arc<Frame> {
    fn from(Given(name, offset, columns, units): Given) -> Self {
        let column = |values| match values {
            Values::Numbers(numbers) => Column::Number(numbers.as_array().to_vec()),
            Values::Times(times) => Column::Time(
                times
                    .as_array()
                    .iter()
                    .map(|&time| Some(time.into()).filter(|&time| time != NO_TIME))
                    .collect(),
            ),
            Values::Texts(texts) => Column::Text(texts),
        };
        let notation = offset.map_or(Notation::Local, |offset| Notation::Zoned { offset });
        let columns = columns.into_iter().map(|(name, values)| (name, column(values))).collect();
        Self::new(Frame { name, notation, columns, units })
    }
}

/// Single-precision numbers as they would be read from a file.
#[pyfunction]
pub fn widen<'py>(singles: PyReadonlyArray1<'py, f32>) -> Bound<'py, PyArray1<f64>> {
    PyArray1::from_iter(singles.py(), singles.as_array().iter().copied().map(widened))
}

/// The seconds east of UTC if its times are in UTC, and named arrays.
pub type Table = (Option<i32>, Vec<(String, Py<PyAny>)>);

pub fn table(py: Python, notation: Notation, columns: Vec<(impl Into<String>, Column)>) -> PyResult<Table> {
    let offset = if let Notation::Zoned { offset } = notation { Some(offset) } else { None };
    let columns = columns.into_iter().map(|(name, column)| Ok((name.into(), array(py, column, notation)?)));
    Ok((offset, columns.collect::<PyResult<_>>()?))
}

fn array(py: Python, column: Column, notation: Notation) -> PyResult<Py<PyAny>> {
    match (column, notation) {
        (Column::Number(numbers), _) => PyArray1::from_vec(py, numbers).into_py_any(py),
        (Column::Code(codes), _) => PyArray1::from_vec(py, codes).into_py_any(py),
        (Column::Text(texts), _) => {
            // A column repeats a few names, and each becomes one object.
            let mut objects = HashMap::new();
            let object = |text| {
                objects.entry(text).or_insert_with(|| PyString::new(py, text)).clone().into_any().unbind()
            };
            let cell = texts.iter().map(String::as_str).map(object).zip(&texts);
            PyArray1::from_iter(
                py,
                cell.map(|(object, text)| if text.is_empty() { py.None() } else { object }),
            )
            .into_py_any(py)
        }
        (Column::Time(times), Notation::Local | Notation::Zoned { .. }) => {
            PyArray1::from_iter(py, times.into_iter().map(|time| Stamp::from(time.unwrap_or(NO_TIME))))
                .into_py_any(py)
        }
        (Column::Time(rows), Notation::Rows) if !rows.contains(&None) => {
            PyArray1::from_iter(py, rows.into_iter().flatten()).into_py_any(py)
        }
        (Column::Time(times), _) => {
            let unit = if notation == Notation::Rows { 1.0 } else { 1e6 };
            let number = |time: Option<i64>| time.map_or(f64::NAN, |time| time as f64 / unit);
            PyArray1::from_iter(py, times.into_iter().map(number)).into_py_any(py)
        }
    }
}
