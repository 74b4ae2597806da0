//! The options of every command that learns a network.

use clap::Args;
use sensemble::{
    learn::{REGISTRY, Task},
    run::{Delay, Learning},
};

#[derive(Args)]
pub struct LearningOptions {
    /// Leave these channels out
    #[arg(long, value_name = "GLOB,...")]
    ignore: Vec<String>,
    /// The most that the model may use, apart from the table [default: 256MB]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<usize>,
    /// The seed of every random choice [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    predicting: Predicting,
}

#[derive(Args)]
#[command(next_help_heading = "Predicting")]
struct Predicting {
    /// A channel to predict, or words that only its name has. May be repeated
    #[arg(long, value_name = "CHANNEL")]
    target: Vec<String>,
    /// What kind of value the targets hold [default: classification for text, else regression]
    #[arg(long, value_name = "regression|classification", value_parser = task)]
    task: Option<Task>,
    /// Predict from these channels only
    #[arg(long, value_name = "GLOB,...")]
    inputs: Vec<String>,
    /// How late a target's true value arrives, such as 24 or 6h [default: 0]
    #[arg(long, value_name = "ROWS|DURATION", allow_hyphen_values = true)]
    label_delay: Option<Delay>,
    /// Use these learners instead of the standard committee; --help lists them
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', long_help = learners_help())]
    learners: Vec<String>,
}

impl From<LearningOptions> for Learning {
    fn from(LearningOptions { ignore, memory, seed, predicting }: LearningOptions) -> Self {
        let Predicting { target: targets, task, inputs, label_delay, learners } = predicting;
        Self { targets, task, inputs, ignore, label_delay, learners, memory, seed }
    }
}

fn learners_help() -> String {
    let learners = REGISTRY.iter().map(|learner| {
        let only = Task::ALL
            .into_iter()
            .find(|&task| !learner.serves(task))
            .map(|task| format!(" (not for {task})"));
        format!("\n{}: {}{}", learner.name, learner.summary, only.unwrap_or_default())
    });
    format!("Use these learners instead of the standard committee\n{}", String::from_iter(learners))
}

fn memory(text: &str) -> Result<usize, &'static str> {
    let bytes = text.parse::<bytesize::ByteSize>().ok().and_then(|size| size.as_u64().try_into().ok());
    bytes.ok_or("give a size such as 64MB or 2GB")
}

fn task(text: &str) -> Result<Task, &'static str> {
    Task::ALL.into_iter().find(|task| task.to_string() == text).ok_or("use regression or classification")
}
