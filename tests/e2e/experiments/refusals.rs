use super::{WALK, with_walk};
use crate::sandbox::{Ended, Sandbox};

const SMALL: &str = "--runs 2 --sweep drift=0,1";

/// Other flags than `SMALL`, with how a message tells of them.
const CHANGES: [(&str, &str); 7] = [
    ("--runs 2 --sweep drift=0,1 --seed 5", "--seed differs: 0 in a, 5"),
    ("--runs 2 --sweep drift=0,1 --until 5", "--until differs: not given in a, 5"),
    ("--runs 2 --sweep drift=0,1 --warmup 1", "--warmup differs"),
    ("--runs 2 --sweep drift=0,1 --ties in-order", "--ties differs"),
    ("--runs 2 --sweep drift=0,1 --set steps=steps.csv", "--set steps differs: not given in a, steps.csv"),
    ("--runs 3 --sweep drift=0,1", "--runs differs: 2 in a, 3"),
    ("--runs 2 --sweep drift=1,0", "the sweep of `drift` differs: 0,1 in a, 1,0"),
];

fn edits() -> [(&'static str, String, &'static str); 2] {
    [
        ("steps.csv", "size\n2\n".into(), "the data file steps.csv differs"),
        ("m.sim", WALK.replace("200", "100"), "the model's text differs"),
    ]
}

#[test]
fn resume_says_what_differs_and_changes_nothing() {
    let sandbox = with_walk();
    let first = sandbox.sim(&format!("run m.sim {SMALL} --out a")).exits(0);
    let (before, resume) = (sandbox.files("a"), |flags| sandbox.sim(&format!("run m.sim {flags} --out a --resume")));
    assert_eq!(resume(SMALL).exits(0).says("complete already").out, first.out);
    for (flags, message) in CHANGES {
        resume(flags).exits(2).says(message);
    }
    resume("--runs 2 --sweep drift=0,1 --shard 0/2").exits(2).says("--shard differs");
    for (file, text, message) in edits() {
        sandbox.write(file, text);
        resume(SMALL).exits(2).says(message);
    }
    assert!(sandbox.files("a") == before);
}

#[test]
fn merge_says_what_differs_and_writes_nothing() {
    let sandbox = with_walk();
    sandbox.sim(&format!("run m.sim {SMALL} --shard 0/2 --out a")).exits(0);
    let merge = |flags| {
        sandbox.sim(&format!("run m.sim {flags} --shard 1/2 --out b --force")).exits(0);
        sandbox.sim("merge a b --out merged").exits(2)
    };
    for (flags, message) in CHANGES {
        merge(flags).says(message);
    }
    for (file, text, message) in edits() {
        sandbox.write(file, text);
        merge(SMALL).says(message);
    }
    assert!(!sandbox.path("merged").exists());
}

#[test]
fn an_import_counts_as_part_of_the_model() {
    let sandbox = Sandbox::with_model("import \"part.sim\"\nreport x = x()");
    sandbox.write("part.sim", "fn x() -> Int { 1 }");
    sandbox.sim("run m.sim --runs 2 --out a").exits(0);
    sandbox.write("part.sim", "fn x() -> Int { 2 }");
    sandbox.sim("run m.sim --runs 2 --out a --resume").exits(2).says("import part.sim differs");
}

#[test]
fn data_named_on_the_command_line_is_compared_whichever_folder_it_is_in() {
    let sandbox = with_walk();
    let run_in = |folder: &str, size: u32, flags: &str| -> Ended {
        sandbox.write(&format!("{folder}/mine.csv"), format!("size\n{size}\n"));
        let mut command = sandbox.command(&format!("run ../m.sim --set steps=mine.csv --runs 2 {flags}"));
        command.current_dir(sandbox.path(folder)).output().unwrap().into()
    };
    run_in("here", 1, "--shard 0/2 --out ../a").exits(0);
    run_in("there", 2, "--shard 0/2 --out ../a --resume").exits(2).says("the data file ./mine.csv differs");
    run_in("there", 2, "--shard 1/2 --out ../b").exits(0);
    sandbox.sim("merge a b --out merged").exits(2).says("the data file ./mine.csv differs");
    run_in("there", 1, "--shard 1/2 --out ../b --force").exits(0);
    sandbox.sim("merge a b --out merged").exits(0);
}

#[test]
fn merge_wants_each_shard_once_and_whole() {
    let sandbox = Sandbox::with_model("report x = random()");
    for (flags, out) in
        [("--shard 0/3", "a"), ("--shard 1/3", "b"), ("--shard 2/3", "c"), ("--shard 1/2", "d"), ("", "e")]
    {
        sandbox.sim(&format!("run m.sim --runs 6 {flags} --out {out}")).exits(0);
    }
    for (arguments, message) in [
        ("b --out o", "shards 0/3, 2/3 are missing"),
        ("a b b --out o", "shard 2/3 is missing; shard 1/3 is repeated"),
        ("a d --out o", "the number of shards"),
        ("e --out o", "not a shard"),
        ("a b gone --out o", "no such folder"),
        ("a b c --out c --force", "one of the shards"),
        ("a b c --out e", "already holds results"),
    ] {
        sandbox.sim(&format!("merge {arguments}")).exits(2).says(message);
    }
    sandbox.sim("merge a b c --out e --force").exits(0);
    let journal = sandbox.read("c/shard.journal");
    sandbox.write("c/shard.journal", &journal[..journal.len() - 1]);
    sandbox.sim("merge a b c --out o").exits(2).says("has 1 of its 2 runs");
}

#[test]
fn force_replaces_all_of_the_results_and_nothing_else() {
    let sandbox = with_walk();
    sandbox.sim("run m.sim --out o").exits(0);
    let mine = ["o/notes.csv", "o/frames/view/best.png"];
    mine.iter().for_each(|name| sandbox.write(name, "mine"));
    let before = sandbox.files("o");
    sandbox.write("m.sim", "record notes(x = 1)");
    sandbox.sim("run m.sim --out o").exits(2).says("already holds results").says("--force");
    sandbox.sim("run m.sim --out o --force").exits(2).says("notes.csv is in the way");
    assert!(sandbox.files("o") == before);
    sandbox.write("m.sim", "report x = 1");
    sandbox.sim("run m.sim --out o --force").exits(0);
    assert!(!sandbox.path("o/walk.csv").exists() && !sandbox.path("o/frames/view/000001.png").exists());
    assert_eq!(mine.map(|name| sandbox.read(name)), ["mine"; 2]);
}

#[test]
fn force_does_not_trust_a_strange_or_damaged_manifest() {
    let sandbox = with_walk();
    sandbox.sim("run m.sim --out o").exits(0);
    let manifest = sandbox.read("o/manifest.json");
    for (text, message) in [
        (r#"{"name": "an app"}"#.into(), "is not one that sim wrote"),
        (manifest.replace(r#""name": "walk""#, r#""name": "../steps""#), "is damaged"),
        (manifest.replace(r#""format": 1"#, r#""format": 99"#), "so upgrade it"),
    ] {
        sandbox.write("o/manifest.json", &text);
        sandbox.sim("run m.sim --out o --force").exits(2).says(message);
        assert!(sandbox.read("o/manifest.json") == text && sandbox.path("steps.csv").exists());
    }
}
