//! `--config`.

use serde_json::json;

use crate::support::Desk;

#[test]
fn a_file_gives_what_the_command_line_leaves_out() {
    let desk = Desk::new();
    let config = "seed = 4\nlabel_delay = 2\nmissing = [-1, 'n/a']\n\
                  [run]\nfiles = ['../plant.csv']\nout = 'results'\ncausal = true\nseed = 5\ntarget = ['yield', 'flow']";
    desk.write("site/plant.toml", config);
    desk.call("run --config site/plant.toml");
    let summary = desk.summary("site/results");
    assert_eq!((&summary["causal"], &summary["options"]["seed"]), (&json!(true), &json!(5)));
    assert_eq!(summary["options"]["targets"], json!(["yield", "flow"]));
    assert_eq!(summary["options"]["label_delay"], json!({"rows": 2}));

    desk.call("--config site/plant.toml run --target north --out here -- plant.csv");
    assert_eq!(desk.summary("here")["options"]["targets"], json!(["north"]));
}

#[test]
fn a_bad_file_is_refused() {
    let desk = Desk::new();
    let cases: [(&str, &[&str]); 4] = [
        ("taget = 'yield'", &["bad.toml", "`taget` is no option", "target"]),
        ("causal = 'yes'", &["`causal` takes true or false"]),
        ("seed = = 1", &["bad.toml", "line 1"]),
        ("seed = -1", &["--seed", "-1"]),
    ];
    for (config, words) in cases {
        desk.write("bad.toml", config);
        desk.refuses("run plant.csv --config bad.toml", words);
    }
    desk.refuses("run plant.csv --config absent.toml", &["absent.toml"]);
}

#[test]
#[cfg(unix)]
fn bash_completes_an_option() {
    let desk = Desk::new();
    desk.write("completions", desk.call("completions bash"));
    let typing = "source completions; COMP_WORDS=(sensemble run --label); COMP_CWORD=2; \
                  _sensemble sensemble --label run; echo $COMPREPLY";
    let shell = std::process::Command::new("bash").args(["-c", typing]).current_dir(desk.path("")).output();
    assert_eq!(shell.unwrap().stdout, b"--label-delay\n");
}
