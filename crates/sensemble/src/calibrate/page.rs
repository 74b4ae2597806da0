//! A calibration's report.

use sensemble_io::read::{ChannelData, Table as Readings};
use sensemble_report::{Axis, Cell, Chart, Page, Section, Series, Table, Tile, Tone, count, number, plural};

use super::{
    Agreement, Calibration, Method, Period, Precision, Score,
    choose::Collocation,
    data::{Data, FOLDS},
    model::Fit,
    targets::Targets,
};
use crate::run::page::{WallClock, axis, reading};

pub(super) fn page(calibration: &Calibration, collocation: Collocation, fits: &[Fit]) -> Page {
    let Collocation { table, reference } = collocation;
    let is_shared = |&row: &usize| fits.iter().any(|fit| !fit.held_out.equation[row].is_nan());
    let mut shared = (0..table.times.len()).filter(is_shared);
    let first = shared.next().unwrap_or(0);
    let last = shared.next_back().unwrap_or(first);
    let plots =
        Plots { table, reference, rows: first..last + 1, unit: calibration.unit.clone().unwrap_or_default() };
    let clock = WallClock::new(&table.decisions, table.notation);
    let (count, period) = (plural(fits.len() as u64, "sensor"), &calibration.periods[0].period);
    let subtitle =
        format!("{count} on {period} averages, from {}", clock.period(table.times[first], table.times[last]));
    let sensors = calibration.sensors.iter().zip(fits).map(|(summary, fit)| {
        let section = Section::new(&summary.channel)
            .note(Tone::Plain, format!("corrected = {}", summary.equation_text));
        let fallback = |text| format!("Where one of the other channels is missing: corrected = {text}");
        let section = summary.fallback_text.iter().map(fallback).fold(section, Section::text);
        let scatters = Method::ALL.map(|method| plots.scatter(method, method.values(fit)));
        section.charts(scatters.into_iter().chain(plots.dependence(&fit.data))).charts([plots.course(fit)])
    });
    let performance = (calibration.periods.iter())
        .fold(performance(calibration), |section, period| tables(section, period, calibration.targets));
    let unseen = "Corrected values are drawn from the models that had not seen them.";
    Page::new(format!("Calibration against {}", calibration.reference), subtitle)
        .in_zone(clock.zone)
        .with(overview(calibration))
        .with(performance)
        .with(Section::new("Sensors").text(unseen).folds(sensors))
        .with(reading(&calibration.reading))
}

fn overview(calibration: &Calibration) -> Section {
    let mean = |figure: &dyn Fn(&[Score<Agreement>], Method) -> f64| {
        calibration.by_sensor().map(|(sensor, scores)| figure(scores, sensor.best)).sum::<f64>()
            / calibration.sensors.len() as f64
    };
    let unit = calibration.unit.clone().unwrap_or_default();
    let section = Section::new("Overview").tiles([
        Tile::new(
            "Averages compared",
            count(mean(&|scores, _| scores[0].figures.count as f64).round() as u64),
            "for each sensor",
        ),
        Tile::new("Slope as read", number(mean(&|scores, _| scores[0].figures.slope)), "sensor on reference"),
        Tile::new("RMSE as read", number(mean(&|scores, _| scores[0].figures.rmse)), &unit),
        Tile::new(
            "RMSE corrected",
            number(mean(&|scores, best| scores[best as usize].figures.rmse)),
            format!("{unit} on time that was not fitted"),
        ),
    ]);
    let section = calibration
        .notes
        .iter()
        .fold(section, |section, note| section.note(Tone::Warning, format!("{note}.")));
    let rows = calibration.by_sensor().map(|(sensor, scores)| {
        let errors = scores.iter().map(|score| Cell::from(score.figures.rmse));
        [sensor.channel.clone().into(), sensor.equation_text.clone().into()]
            .into_iter()
            .chain(errors)
            .chain([sensor.best.name().into()])
            .collect()
    });
    section
        .table(
            Table::new(["Sensor", "Corrected value", "RMSE as read", "Equation", "Committee", "Best"])
                .with(rows),
        )
        .text(format!(
            "To correct later files: sensemble calibrate FILE... --state {} --out DIR",
            calibration.state.display()
        ))
}

fn performance(calibration: &Calibration) -> Section {
    let method = format!(
        "An average needs 75% of its readings. The shared time is cut into {FOLDS} stretches, and each is corrected by models \
         that were fitted to the others. Slope and intercept are those of the sensor on the reference. \
         A correction aims at the least error, so the noisier the sensor, the further its corrected slope falls below one."
    );
    let targets = match calibration.targets {
        Some(Targets { pollutant, unit, slope, intercept, r2, rmse, nrmse, sd, cv }) => format!(
            "The US EPA's targets for {pollutant}: slope 1 ± {slope}, intercept within ±{intercept} {unit}, R² at least {r2}, \
             RMSE at most {rmse} {unit}{}, and between units SD at most {sd} {unit} or CV at most {cv}%.",
            nrmse.map(|most| format!(" or NRMSE at most {most}%")).unwrap_or_default()
        ),
        None => {
            "The US EPA has no targets for this quantity in this unit, so the figures are not judged.".into()
        }
    };
    Section::new("Performance").text(method).text(targets)
}

fn tables(section: Section, period: &Period, targets: Option<Targets>) -> Section {
    let verdict = |meets: Option<bool>, missed: String| match meets {
        Some(true) => Cell::badge("all met", Tone::Good),
        Some(false) => Cell::badge(format!("misses {missed}"), Tone::Bad),
        None => "".into(),
    };
    let agreement = |Score { sensor, method, figures, meets_targets }: &Score<Agreement>| {
        let judged = targets.map_or([true; 4], |targets| targets.judge(figures));
        let missed: Vec<&str> = ["slope", "intercept", "R²", "error"]
            .into_iter()
            .zip(judged)
            .filter(|pair| !pair.1)
            .map(|pair| pair.0)
            .collect();
        let Agreement { count, slope, intercept, r2, rmse, nrmse } = *figures;
        let labels = [sensor.clone().unwrap_or_default().into(), method.name().into(), (count as u64).into()];
        labels
            .into_iter()
            .chain([slope, intercept, r2, rmse, nrmse].map(Cell::from))
            .chain([verdict(*meets_targets, missed.join(", "))])
            .collect()
    };
    let precision = |&Score { method, figures, meets_targets, .. }: &Score<Precision>| {
        let (Precision { count, sd, cv }, verdict) = (figures, verdict(meets_targets, "precision".into()));
        vec![method.name().into(), count.into(), sd.into(), cv.into(), verdict]
    };
    let header = ["Sensor", "Readings", "Averages", "Slope", "Intercept", "R²", "RMSE", "NRMSE %", "Targets"];
    let section = section
        .heading(format!("{} averages", period.period))
        .table(Table::new(header).with(period.agreement.iter().map(agreement)));
    if period.precision.is_empty() {
        return section;
    }
    section.table(
        Table::new(["Between sensors", "Averages", "SD", "CV %", "Targets"])
            .with(period.precision.iter().map(precision)),
    )
}

/// Charts of the time that the sensors share with the reference.
struct Plots<'a> {
    table: &'a Readings,
    reference: &'a ChannelData,
    rows: std::ops::Range<usize>,
    unit: String,
}

impl Plots<'_> {
    fn scatter(&self, method: Method, values: &[f64]) -> Chart {
        let points = self
            .rows
            .clone()
            .map(|row| (self.reference.values[row], values[row]))
            .filter(|(x, y)| !(x + y).is_nan());
        let ends = points.clone().fold([f64::NAN; 2], |[low, high], (x, _)| [low.min(x), high.max(x)]);
        let Agreement { slope, intercept, .. } = Agreement::of(values, &self.reference.values);
        let title = ["As read", "By the equation", "By the committee"][method as usize];
        Chart::new(title, Axis::number(format!("reference {}", self.unit)), "sensor")
            .with(Series::dots("averages", points))
            .with(Series::line("best line", ends.map(|x| (x, intercept + slope * x))))
            .with(Series::guide("1:1", ends.map(|x| (x, x))))
    }

    /// What the simple equation leaves unexplained, against the sensor's first companion.
    fn dependence(&self, data: &Data) -> Option<Chart> {
        let (sensor, truth, companion) =
            (&data.sensor.values, &self.reference.values, (*data.channels.get(1)?)?);
        let Agreement { slope, intercept, .. } = Agreement::of(truth, sensor);
        let points = self
            .rows
            .clone()
            .map(|row| (companion.values[row], intercept + slope * sensor[row] - truth[row]));
        let chart = Chart::new("Error of a plain line", Axis::number(&companion.quantity), &self.unit);
        Some(chart.with(Series::dots("averages", points.filter(|(x, y)| !(x + y).is_nan()))))
    }

    fn course(&self, fit: &Fit) -> Chart {
        let line = |name, values: &[f64]| {
            Series::line(name, self.rows.clone().map(|row| (self.table.times[row] as f64, values[row])))
        };
        let chart = Chart::new("Over time", axis(self.table.notation), &self.unit)
            .with(line("reference", &self.reference.values));
        Method::ALL
            .into_iter()
            .fold(chart, |chart, method| chart.with(line(method.name(), method.values(fit))))
    }
}
