//! Whole conversations, kept as snapshots or shown in the manual.

use std::fs;
use std::path::Path;

use super::{fixtures, replies};

/// An indented line, a `}` and an `else` go on with the entry before them, as do the lines after `:{`.
fn entries(lines: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in lines.lines() {
        let goes_on = |last: &&mut String| {
            line.starts_with([' ', '}'])
                || line.starts_with("else")
                || (last.starts_with(":{") && !last.ends_with(":}"))
        };
        match entries.last_mut().filter(goes_on) {
            Some(last) => *last += &format!("\n{line}"),
            None => entries.push(line.into()),
        }
    }
    entries
}

#[test]
fn transcripts_are_as_kept() {
    for file in fs::read_dir(fixtures().join("transcripts")).unwrap() {
        let path = file.unwrap().path();
        let entries = entries(&fs::read_to_string(&path).unwrap());
        let replies = replies(&fixtures(), &["repl"], &entries);
        let said =
            |(entry, (_, reply)): (&String, &(f64, String))| format!("> {}\n{reply}", entry.replace('\n', "\n  "));
        let transcript: String = entries.iter().zip(&replies).map(said).collect();
        insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), transcript);
    }
}

/// The contents of each block of this kind in a page of the manual.
fn blocks<'a>(page: &'a str, kind: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(kind)?.strip_prefix('\n')).collect()
}

/// Plays the `repl` blocks of a page, as one conversation. With UPDATE_DOCS set, writes what happened into the page.
fn play(path: &str, folder: &Path, arguments: &[&str]) {
    let page = from_root(path);
    let entry = |line: &str| Some(line.strip_prefix("t=")?.split_once("> ")?.1.to_string());
    let entries: Vec<String> = blocks(&page, "repl").concat().lines().filter_map(entry).collect();
    assert!(!entries.is_empty());
    let mut turns = entries.iter().zip(replies(folder, arguments, &entries)).map(|(entry, (time, reply))| {
        let time: f64 = format!("{time:.9e}").parse().unwrap();
        format!("t={time}> {entry}\n{reply}")
    });
    let played = page.split("```").map(|part| match part.strip_prefix("repl\n") {
        Some(block) => {
            "repl\n".to_string() + &turns.by_ref().take(block.lines().filter_map(entry).count()).collect::<String>()
        }
        None => part.into(),
    });
    let played = played.collect::<Vec<_>>().join("```");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(root().join(path), played).unwrap();
    }
    played.lines().zip(page.lines()).for_each(|(played, shown)| assert_eq!(played, shown, "in {path}"));
    assert_eq!(played, page);
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn from_root(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

#[test]
fn the_reference_shows_what_happens() {
    play("docs/repl.md", root(), &["repl"]);
}

#[test]
fn the_walk_through_finds_the_planted_bug() {
    let (page, model) = (from_root("docs/debugging.md"), from_root("models/epidemic.sim"));
    let side = |left_out: char| -> String {
        let lines = blocks(&page, "diff")[0].lines().filter(|line| !line.starts_with(left_out));
        lines.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect()
    };
    assert_eq!(model.matches(&side('+')).count(), 1);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("epidemic.sim"), model.replace(&side('+'), &side('-'))).unwrap();
    let command: Vec<&str> = blocks(&page, "sh")[0].lines().last().unwrap().split(' ').skip(1).collect();
    play("docs/debugging.md", folder.path(), &command);
    // Writing new output into the page must not leave its prose untrue.
    let page = from_root("docs/debugging.md");
    let clues = ["became true", "changed from", "Person[12].meet() at time", "health = Recovered", "by the top level"];
    assert!(clues.iter().all(|clue| page.contains(clue)) && !page.contains("Error"), "the story must be retold");
    let sizes: Vec<u32> = page.lines().filter_map(|line| line.strip_prefix("final_size = ")?.parse().ok()).collect();
    assert!(matches!(sizes[..], [sick, cured] if sick > 100 && cured < 30), "{sizes:?}");
}
