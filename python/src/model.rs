//! A trained model's methods. Each set of options crosses as a dict with the fields' own names.

use std::path::PathBuf;

use nntop::{
    EvaluateOptions, ExportOptions, ForecastOptions, OptimiseOptions, PredictOptions, Report,
    ReportOptions,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::{Notes, call, notes, on_this_thread};
use crate::columns::{Results, Table, bytes, doubles, results};

#[pyclass(frozen, module = "nntop._core")]
pub struct Model(pub nntop::Model);

/// Builds a struct of options from a dict. A value of the wrong type is refused by its name.
macro_rules! options {
    ($dict:ident as $name:ident { $($field:ident),* $(; $($rest:tt)*)? }) => {
        $name { $($field: field($dict, stringify!($field))?,)* $($($rest)*)? }
    };
}

fn field<'py, T: FromPyObjectOwned<'py>>(dict: &Bound<'py, PyDict>, name: &str) -> PyResult<T> {
    let value = dict.as_any().get_item(name)?;
    value.extract().map_err(|cause: T::Error| {
        let cause = cause.into().value(dict.py()).to_string();
        let message = format!("`{name}` cannot be `{value}`: {cause}");
        pyo3::exceptions::PyTypeError::new_err(message)
    })
}

pub fn report_options(dict: &Bound<PyDict>) -> PyResult<ReportOptions> {
    Ok(options!(dict as ReportOptions { out, labels, width, font, force }))
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        call(py, Some(1), || nntop::Model::load(path).map(Self))
    }

    #[staticmethod]
    fn from_ron(py: Python, text: &str) -> PyResult<Self> {
        call(py, Some(1), || nntop::Model::from_ron(text).map(Self))
    }

    fn to_ron(&self, py: Python) -> PyResult<String> {
        call(py, Some(1), || Ok(self.0.to_ron()))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        call(py, Some(1), || self.0.save(path))
    }

    fn inputs(&self) -> Vec<String> {
        self.0.inputs()
    }

    fn targets(&self) -> Vec<String> {
        self.0.targets()
    }

    fn labels(&self) -> Vec<String> {
        self.0.labels().to_vec()
    }

    fn label_index(&self, label: &str) -> Option<usize> {
        self.0.label_index(label)
    }

    fn run(&self) -> Option<PathBuf> {
        self.0.run().map(PathBuf::from)
    }

    fn notes(&self) -> Notes {
        notes(&self.0.notes())
    }

    fn summary(&self) -> Option<String> {
        self.0.summary().map(|summary| summary.to_string())
    }

    fn deciding(
        &self,
        py: Python,
        positive: Option<&str>,
        threshold: Option<f64>,
    ) -> PyResult<Self> {
        let mut model = self.0.clone();
        call(py, Some(1), || model.decide_by(positive, threshold))?;
        Ok(Self(model))
    }

    /// Takes and gives the bytes of doubles, row by row.
    fn predict_familiar(&self, rows: &[u8], width: usize) -> Option<Vec<u8>> {
        let rows = Vec::from_iter(doubles(rows).chunks(width.max(1)).map(Vec::from));
        on_this_thread(|| self.0.predict_familiar(&rows)).map(|answers| bytes(&answers))
    }

    fn answer(
        &self,
        py: Python,
        table: &Table,
        options: &Bound<PyDict>,
        threads: Option<usize>,
    ) -> PyResult<Results> {
        let options = options!(options as PredictOptions { interval, derivatives, shap, keep });
        call(py, threads, || Ok(results(&self.0.answer(&table.0, options)?)))
    }

    fn forecast(
        &self,
        py: Python,
        table: &Table,
        options: &Bound<PyDict>,
        threads: Option<usize>,
    ) -> PyResult<Results> {
        let options = options!(options as ForecastOptions { steps, interval });
        call(py, threads, || Ok(results(&self.0.forecast(&table.0, options)?)))
    }

    /// Gives the summary as JSON, the verdict and the notes.
    fn evaluate(
        &self,
        py: Python,
        table: &Table,
        options: &Bound<PyDict>,
        against: Option<&Self>,
        threads: Option<usize>,
    ) -> PyResult<(String, String, Notes)> {
        let against = against.map(|model| model.0.clone());
        let options =
            options!(options as EvaluateOptions { importance, limits, tolerance; against });
        let scores = call(py, threads, || self.0.evaluate(&table.0, &options))?;
        Ok((scores.summary().to_string(), scores.verdict().into(), notes(scores.notes())))
    }

    fn optimise(
        &self,
        py: Python,
        options: &Bound<PyDict>,
        threads: Option<usize>,
    ) -> PyResult<Results> {
        let options = options!(options as OptimiseOptions {
            maximise, minimise, aim, fix, bound, conditions, whole, continuous, beyond, top, suggest
        });
        call(py, threads, || Ok(results(&self.0.optimise(&options)?.rows)))
    }

    /// Writes the file if there is one. Gives its content and the notes.
    fn export(
        &self,
        py: Python,
        out: Option<PathBuf>,
        options: &Bound<PyDict>,
    ) -> PyResult<(Vec<u8>, Notes)> {
        let options =
            options!(options as ExportOptions { to, name, interval, derivatives, float32, force });
        let export = call(py, Some(1), || self.0.export_with_notes(out.as_deref(), &options))?;
        Ok((export.content, notes(&export.notes)))
    }

    /// Gives the page's path and the notes.
    #[staticmethod]
    fn report(
        py: Python,
        run: PathBuf,
        options: &Bound<PyDict>,
        threads: Option<usize>,
    ) -> PyResult<(PathBuf, Notes)> {
        let options = report_options(options)?;
        let report = call(py, threads, || Report::write(run, &options))?;
        Ok((report.page, notes(&report.notes)))
    }

    #[staticmethod]
    fn figures(
        py: Python,
        run: PathBuf,
        threads: Option<usize>,
    ) -> PyResult<Vec<(String, String)>> {
        call(py, threads, || Report::figures_of(run))
    }
}
