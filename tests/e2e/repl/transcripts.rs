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

/// Plays the `repl` blocks of a page, as one conversation.
fn play(page: &str, folder: &Path, arguments: &[&str]) {
    let mut turns: Vec<(f64, String, String)> = Vec::new();
    for line in blocks(page, "repl").concat().lines() {
        match line.strip_prefix("t=").and_then(|line| line.split_once("> ")) {
            Some((prompt, entry)) => {
                turns.push((prompt.split(' ').next().unwrap().parse().unwrap(), entry.into(), String::new()));
            }
            None => turns.last_mut().unwrap().2 += &format!("{line}\n"),
        }
    }
    assert!(!turns.is_empty());
    let entries: Vec<String> = turns.iter().map(|(_, entry, _)| entry.clone()).collect();
    for ((shown_time, entry, shown), (time, reply)) in turns.iter().zip(replies(folder, arguments, &entries)) {
        assert_eq!(shown.lines().collect::<Vec<_>>(), reply.lines().map(str::trim_end).collect::<Vec<_>>(), "{entry}");
        assert!((shown_time - time).abs() <= 1e-9 * time, "the time before `{entry}` is {time}");
    }
}

fn from_root(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn the_reference_shows_what_happens() {
    play(&from_root("docs/repl.md"), Path::new(env!("CARGO_MANIFEST_DIR")), &["repl"]);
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
    play(&page, folder.path(), &command);
}
