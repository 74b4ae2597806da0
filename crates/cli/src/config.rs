//! `--config`: a TOML file that stands in for options left off the command line.

use std::{any::TypeId, ffi::OsString, fs, path::PathBuf};

use clap::{Arg, Command, parser::ValueSource};
use toml::{Table, Value};

/// What is wrong with a configuration file.
#[derive(Debug, thiserror::Error)]
#[error("--config {0}: {1}")]
pub struct ConfigError(PathBuf, Problem);

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("{0}. Name a TOML file in UTF-8")]
    Unreadable(std::io::Error),
    #[error(transparent)]
    Syntax(Box<toml::de::Error>),
    #[error("`{key}` is no option of `{command}`. Use {}", keys.join(", "))]
    UnknownKey { key: String, command: String, keys: Vec<String> },
    #[error("`{key}` takes {expected}")]
    WrongType { key: String, expected: &'static str },
}

/// The command line, with the options that only its configuration file gives.
///
/// A key at the top of the file serves every command that has such an option. A table such as `[run]`
/// serves one command and any under it, and overrides the top.
pub fn complete(root: Command, mut arguments: Vec<OsString>) -> Result<Vec<OsString>, ConfigError> {
    let Ok(matches) = root.clone().ignore_errors(true).try_get_matches_from(&arguments) else {
        return Ok(arguments);
    };
    let Some(((name, given), path)) = matches.subcommand().zip(matches.get_one::<PathBuf>("config")) else {
        return Ok(arguments);
    };
    let blame = |problem| ConfigError(path.clone(), problem);
    let text = fs::read_to_string(path).map_err(Problem::Unreadable).map_err(blame)?;
    let file: Table = text.parse().map_err(|cause| blame(Problem::Syntax(Box::new(cause))))?;
    let family = root.find_subcommand(name).unwrap_or(&root);
    let inner = given.subcommand().and_then(|(name, given)| Some((family.find_subcommand(name)?, given)));
    let (command, given) = inner.unwrap_or((family, given));

    let (mut options, mut positionals) = (Vec::new(), Vec::new());
    for (option, value) in settings(&root, family, command, &file).map_err(blame)? {
        if given.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine) {
            continue;
        }
        let is_path = option.get_value_parser().type_id() == TypeId::of::<PathBuf>();
        for word in words(option, value).map_err(blame)? {
            // A path is relative to the file that holds it, wherever the command runs.
            let word = if is_path && word != "-" {
                path.with_file_name("").join(word).into()
            } else {
                OsString::from(word)
            };
            match option.get_long() {
                None => positionals.push(word),
                Some(long) if option.get_action().takes_values() => {
                    options.push([format!("--{long}=").into(), word].into_iter().collect());
                }
                Some(long) => options.extend((word == "true").then(|| format!("--{long}").into())),
            }
        }
    }
    let end_of_options = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
    arguments.splice(end_of_options..end_of_options, options);
    arguments.extend(positionals);
    Ok(arguments)
}

/// The file's value for each of the command's options that it mentions.
fn settings<'a>(
    root: &Command,
    family: &Command,
    command: &'a Command,
    file: &'a Table,
) -> Result<Vec<(&'a Arg, &'a Value)>, Problem> {
    let own = file.get(family.get_name()).and_then(Value::as_table).into_iter().flatten();
    let is_section = |key: &str, value: &Value| value.is_table() && root.find_subcommand(key).is_some();
    let common = file.iter().filter(|(key, value)| !is_section(key, value));
    let mut settings: Vec<(&Arg, &Value)> = Vec::new();
    for ((key, value), is_common) in own.map(|entry| (entry, false)).chain(common.map(|entry| (entry, true)))
    {
        match find(command, key) {
            Some(option) if settings.iter().any(|(earlier, _)| *earlier == option) => {}
            Some(option) => settings.push((option, value)),
            None if is_below(if is_common { root } else { family }, key) => {}
            None => {
                let keys = command.get_arguments().map(|option| key_of(option).into()).collect();
                return Err(Problem::UnknownKey {
                    key: key.clone(),
                    command: command.get_name().into(),
                    keys,
                });
            }
        }
    }
    Ok(settings)
}

fn find<'a>(command: &'a Command, key: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|option| key_of(option) == key.replace('_', "-"))
}

/// Whether any command under `parent` has such an option.
fn is_below(parent: &Command, key: &str) -> bool {
    parent.get_subcommands().any(|command| find(command, key).is_some() || is_below(command, key))
}

fn key_of(option: &Arg) -> &str {
    option.get_long().unwrap_or(option.get_id().as_str())
}

/// A value as it would be typed, once for each time the option would be given.
fn words(option: &Arg, value: &Value) -> Result<Vec<String>, Problem> {
    let word = |value: &Value| match (value, option.get_action().takes_values()) {
        (Value::Boolean(switch), false) => Ok(switch.to_string()),
        (_, false) => Err("true or false"),
        (Value::String(text), _) => Ok(text.clone()),
        (Value::Integer(number), _) => Ok(number.to_string()),
        (Value::Float(number), _) => Ok(number.to_string()),
        (Value::Datetime(time), _) => Ok(time.to_string()),
        _ => Err("text, a number or a list of them"),
    };
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let words: Result<_, _> = values.iter().map(word).collect();
    words.map_err(|expected| Problem::WrongType { key: key_of(option).into(), expected })
}
