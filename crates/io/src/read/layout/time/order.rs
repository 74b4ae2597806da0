//! Settles the order of day, month and year by elimination. It never guesses between day and month.

use sensemble_engine::Clock;

use super::format::TimeFormat;
use crate::read::cells::{self, Page, Row, input::Input};
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::layout::header::Header;
use crate::read::options::ReadOptions;
use sensemble_pipeline::decisions::DateOrder::{self, Dmy, Mdy, Ymd};

/// The evidence of the rows seen so far.
#[derive(Default)]
pub struct Orders {
    /// For each order: how many dates it can read, and the first and last of them.
    fits: [(u64, i64, i64); 3],
    /// A date that means different days under different orders, and its line.
    example: Option<(String, u64)>,
}

impl Orders {
    /// Whether the dates of these rows depend on an order at all.
    pub fn matter(format: &TimeFormat, rows: &[Row]) -> bool {
        rows.iter().take(64).any(|row| format.fields(*row).any(|fields| fields.needs_order()))
    }

    /// Looks at rows until the order is settled.
    pub fn observe<'a>(&mut self, format: &TimeFormat, rows: impl Iterator<Item = Row<'a>>) {
        for (index, row) in rows.enumerate() {
            if index % 256 == 255 && self.settled().is_some() {
                return;
            }
            let times = DateOrder::ALL.map(|order| format.read_as(row, order).map(|stamp| stamp.local));
            for (fit, time) in self.fits.iter_mut().zip(times) {
                if let Some(time) = time {
                    *fit = if fit.0 == 0 {
                        (1, time, time)
                    } else {
                        (fit.0 + 1, fit.1.min(time), fit.2.max(time))
                    };
                }
            }
            if self.example.is_none() && times.iter().flatten().min() != times.iter().flatten().max() {
                self.example = Some((format.text(row), row.line));
            }
        }
    }

    /// The orders that the rows allow.
    pub fn possible(&self) -> Vec<DateOrder> {
        let most = self.fits.iter().map(|fit| fit.0).max().unwrap_or(0);
        let mut orders: Vec<DateOrder> =
            DateOrder::ALL.into_iter().filter(|&order| self.fits[order as usize].0 == most).collect();
        // With two digits for the year, days read as years would spread a short record over decades.
        let span = |order: DateOrder| self.fits[order as usize].2 - self.fits[order as usize].1;
        let is_stretched = |order, other| span(order) > 100 * span(other).max(Clock::DAY);
        let all = orders.clone();
        orders.retain(|&order| {
            !all.iter().any(|&other| (order == Ymd) != (other == Ymd) && is_stretched(order, other))
        });
        orders
    }

    pub fn settled(&self) -> Option<DateOrder> {
        match self.possible()[..] {
            [order] => Some(order),
            _ => None,
        }
    }

    /// A date in doubt and its line, unless all are the same under the orders that remain, as 05/05/2024 is.
    pub fn example(&self) -> Option<(String, u64)> {
        let one_day = self.fits[0] == self.fits[1] && self.fits[0].2 - self.fits[0].1 < Clock::DAY;
        self.example.clone().filter(|_| !(one_day && self.possible() == [Dmy, Mdy]))
    }
}

/// Looks as far through the file as it takes. `None` if every order gives the same dates.
pub fn date_order(
    input: &Input,
    header: &Header,
    time: &TimeFormat,
    first: &Page,
    options: &ReadOptions,
    known: Option<DateOrder>,
    survey: bool,
) -> Result<Option<DateOrder>> {
    if options.date_order.is_some() {
        return Ok(options.date_order);
    }
    let mut orders = Orders::default();
    orders.observe(time, first.rows(header.body));
    if orders.settled().is_none() {
        let (mut pages, mut page) = (cells::open(input, options, survey)?.0, Page::default());
        let mut more = pages.fill(&mut page)?;
        while more && orders.settled().is_none() {
            options.stop.check()?;
            page.clear();
            more = pages.fill(&mut page)?;
            page.complete()?;
            orders.observe(time, page.rows(0));
        }
    }
    let possible = orders.possible();
    match (orders.settled().or(known.filter(|known| possible.contains(known))), orders.example()) {
        (None, Some((date, line))) => {
            let fix =
                possible.iter().map(|order| format!("--date-order {order}")).collect::<Vec<_>>().join(" or ");
            let cause = format!("`{date}` can be read as more than one date, and no other row settles it");
            Err(ReadError::new(cause, format!("give {fix}"))
                .on_line(line)
                .of_kind(Refusal::Ambiguous { header: header.key() }))
        }
        (order, _) => Ok(order),
    }
}
