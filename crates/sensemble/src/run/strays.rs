//! Keeps rows with a mistyped date out of the saved state, whose clock they would put past every later export.

use sensemble_engine::{Clock, Time};
use sensemble_pipeline::Pipeline;

/// A shorter jump costs little if it is a mistake.
const LEAST_JUMP: i64 = 31 * Clock::DAY;
/// Rows are strays while the jump before them is this many times as long as they last.
const ISOLATION: i64 = 10;

/// Follows one table's steps, and holds the pipeline as it was before any strays at their end.
pub(super) struct Strays {
    last: Option<Time>,
    steps: u64,
    jump: Option<Jump>,
}

struct Jump {
    before: Pipeline,
    steps_before: u64,
    from: Time,
    to: Time,
}

impl Strays {
    /// How many of the next `times` come before the next jump.
    pub fn run_length(times: &[Time], pipeline: &Pipeline) -> usize {
        1 + times.windows(2).take_while(|pair| !is_jump(pair[0], pair[1], pipeline)).count()
    }

    /// For a table that begins with so many `steps` that are already learned, as far as `last`.
    pub fn after(steps: u64, last: Option<Time>) -> Self {
        Self { last: last.filter(|_| steps > 0), steps, jump: None }
    }

    /// Takes note of steps with no jump among them, which the `pipeline` is about to learn.
    pub fn follow(&mut self, times: &[Time], pipeline: &Pipeline) {
        let (to, last) = (times[0], times[times.len() - 1]);
        if let Some(from) = self.last.filter(|&from| self.jump.is_none() && is_jump(from, to, pipeline)) {
            self.jump = Some(Jump { before: pipeline.clone(), steps_before: self.steps, from, to });
        }
        // A second stray, long after the first, does not make them last.
        let jump = self.jump.as_mut().zip(self.last).filter(|&(_, from)| is_jump(from, to, pipeline));
        jump.into_iter().for_each(|(jump, _)| jump.to = to);
        (self.last, self.steps) = (Some(last), self.steps + times.len() as u64);
        self.jump.take_if(|jump| {
            self.steps >= 2 * jump.steps_before || last - jump.to > (jump.to - jump.from) / ISOLATION
        });
    }

    /// The pipeline as it was before the strays, and their number, if the table ended with any.
    pub fn without(self) -> Option<(Pipeline, u64)> {
        self.jump.map(|jump| (jump.before, self.steps - jump.steps_before))
    }
}

fn is_jump(from: Time, to: Time, pipeline: &Pipeline) -> bool {
    let grid = pipeline.decisions().grid;
    to - from > LEAST_JUMP && grid.is_some_and(|grid| to - from > grid.longest_gap)
}
