//! Fails if anything that is saved changes its shape without a new format or revision.
//!
//! A shape is the declaration of every saved type that can be reached from a few roots. It is read from the source,
//! since serde shows nothing of the structs that are packed as bytes.

use std::{collections::BTreeSet, fs, path::Path, path::PathBuf};

/// Each part's name, the constant that has its number, and its roots as `folder Type`.
const PARTS: [(&str, &str, &[&str]); 7] = [
    (
        "format",
        "FORMAT",
        &[
            "pipeline SavedPipeline",
            "engine SavedEngine",
            "learn SavedCommittee",
            "learn SavedPending",
            "learn/src/saved Table",
            "learn SavedController",
            "learn SavedAction",
            "learn SavedMatcher",
            "sensemble/src/calibrate Saved",
            "sensemble/src/events Network",
            "sensemble SavedPaper",
            "mesh Record",
            "live Intake",
            "live LeaseRecord",
            "live/src/decode Plan",
            "python Committee",
            "python Ticket",
            "python Controller",
            "python ControlTicket",
        ],
    ),
    ("network", "NETWORK", &["engine Network"]),
    ("regressor", "REGRESSOR", &["learn Regressor", "learn LabelFeature"]),
    ("classifier", "CLASSIFIER", &["learn Classifier", "learn ClassTicket", "learn LabelFeature"]),
    ("controller", "CONTROLLER", &["learn Controller"]),
    ("matcher", "MATCHER", &["learn/src/signal Fit"]),
    ("paper-node", "PAPER_NODE", &["sensemble NodeLearner", "learn Pca"]),
];

/// A struct, enum, alias or constant at the top of a file.
struct Item {
    file: PathBuf,
    name: String,
    /// On one line, without comments, visibility or skipped fields.
    text: String,
    is_saved: bool,
}

impl Item {
    /// The words in it that may name other items, as a variant's name does not.
    fn uses(&self) -> impl Iterator<Item = &str> {
        let (is_enum, mut depth) = (words(&self.text).any(|word| word == "enum"), 0);
        let phrases = self.text.split_inclusive(' ').map(move |phrase| {
            let is_variant = is_enum && depth == 1;
            depth += phrase.matches(['{', '(']).count() as i32 - phrase.matches(['}', ')']).count() as i32;
            words(phrase.split("::").next().unwrap_or(phrase)).skip(is_variant.into())
        });
        let is_constant = self.text.starts_with("const ");
        phrases.flatten().filter(move |word| !is_constant || !word.contains(char::is_lowercase))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

fn items(path: &Path) -> Vec<Item> {
    if let Ok(entries) = fs::read_dir(path) {
        let paths = BTreeSet::from_iter(entries.map(|entry| entry.unwrap().path()));
        let is_source =
            |path: &&PathBuf| !["tests", "examples", "format1"].iter().any(|name| path.ends_with(name));
        return paths.iter().filter(is_source).flat_map(|path| items(path)).collect();
    }
    let source = if path.extension() == Some("rs".as_ref()) {
        fs::read_to_string(path).unwrap()
    } else {
        String::new()
    };
    // The formatter indents all that lies within an item.
    let lines =
        Vec::from_iter(source.lines().filter(|line| !line.is_empty() && !line.trim().starts_with("//")));
    lines
        .chunk_by(|line, next| !line.ends_with([';', '}']) || next.starts_with(' '))
        .filter_map(|lines| item(path, lines))
        .collect()
}

fn item(file: &Path, lines: &[&str]) -> Option<Item> {
    let (mut text, mut is_derived, mut is_skipped) = (String::new(), false, false);
    for line in lines.iter().map(|line| line.trim()) {
        is_derived |=
            line.starts_with("#[derive") && words(line).any(|word| word == "Serialize" || word == "Pod");
        let follows_skip = std::mem::replace(&mut is_skipped, line == "#[serde(skip)]");
        if !(is_skipped || follows_skip || line.starts_with("#[") && !line.starts_with("#[serde")) {
            let bare = line.split_once(' ').filter(|(first, _)| *first == "pub" || first.starts_with("pub("));
            text = text + " " + bare.map_or(line, |(_, rest)| rest);
        }
    }
    let head = text.rsplit(")] ").find(|part| {
        ["struct ", "enum ", "type ", "const "].iter().any(|kind| part.trim().starts_with(kind))
    })?;
    let (kind, name) = words(head).zip(words(head).skip(1)).next()?;
    let is_saved = is_derived || kind == "type" || kind == "const";
    Some(Item { file: file.into(), name: name.into(), is_saved, text: text.trim().into() })
}

/// The item called `name` that lies nearest to `place`.
fn nearest<'a>(items: &'a [Item], name: &str, place: &Path) -> Option<&'a Item> {
    let shared = |item: &&Item| item.file.iter().zip(place).take_while(|(a, b)| a == b).count();
    // Another crate's is most likely one of the lowest.
    let is_shared = |item: &&Item| ["core", "learn"].map(|low| item.file.iter().any(|part| part == low));
    items
        .iter()
        .filter(|item| item.name == name)
        .max_by_key(|item| (shared(item), is_shared(item), item.is_saved, !item.text.starts_with("type ")))
}

#[test]
fn every_saved_shape_is_that_of_its_number() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let (items, mut changes) = (items(crates), String::new());
    for (part, constant, roots) in PARTS {
        let number =
            words(&nearest(&items, constant, &crates.join("pipeline")).unwrap().text).last().unwrap();
        let roots = roots.iter().map(|root| root.split_once(' ').unwrap());
        let mut waiting = Vec::from_iter(
            roots.map(|(folder, name)| nearest(&items, name, &crates.join(folder)).expect(name)),
        );
        let mut shape = BTreeSet::new();
        while let Some(item) = waiting.pop() {
            if item.is_saved && shape.insert(item.text.as_str()) {
                waiting.extend(item.uses().filter_map(|word| nearest(&items, word, &item.file)));
            }
        }
        let file = crates.join(format!("cli/tests/cli/saved/shapes/{part}-{number}.txt"));
        if std::env::var("ACCEPT").is_ok_and(|accepted| accepted == part || accepted == "all") {
            fs::write(&file, Vec::from_iter(shape.iter().copied()).join("\n") + "\n").unwrap();
        }
        let locked = fs::read_to_string(&file).unwrap_or_default();
        for line in shape.symmetric_difference(&locked.lines().collect()) {
            changes += &format!("{part} {number}: {} {line}\n", if shape.contains(line) { '+' } else { '-' });
        }
    }
    assert!(
        changes.is_empty(),
        "{changes}If that number has been released, raise it, unless old states still load and mean the same. \
         Then run this test with ACCEPT set to the part's name, or to `all`."
    );
}
