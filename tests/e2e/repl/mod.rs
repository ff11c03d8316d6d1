//! The REPL, through a pipe and on a terminal.

mod properties;
#[cfg(unix)]
mod terminal;
mod transcripts;

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::sandbox::Sandbox;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/repl")
}

fn sim(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(crate::sandbox::SIM);
    command.current_dir(folder).args(arguments);
    command
}

fn input(text: &str) -> Stdio {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    std::io::Seek::rewind(&mut file).unwrap();
    file.into()
}

fn piped(arguments: &[&str], lines: &str) -> Output {
    sim(&fixtures(), arguments).stdin(input(lines)).output().unwrap()
}

/// The standard output of lines that must all succeed.
fn answers(arguments: &[&str], lines: &str) -> String {
    let output = piped(arguments, lines);
    assert!(output.status.success(), "{lines}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// For each entry, the time before it and what it wrote to both streams.
fn replies(folder: &Path, arguments: &[&str], entries: &[String]) -> Vec<(f64, String)> {
    let lines: String = entries.iter().map(|entry| format!("print(\"§{{now}}\")\n{entry}\n")).collect();
    let (mut reader, writer) = std::io::pipe().unwrap();
    let streams = (writer.try_clone().unwrap(), writer);
    let mut child = sim(folder, arguments).stdin(input(&lines)).stdout(streams.0).stderr(streams.1).spawn().unwrap();
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    child.wait().unwrap();
    let replies = text.split('§').skip(1).map(|reply| reply.split_once('\n').unwrap());
    let replies: Vec<_> = replies.map(|(time, reply)| (time.parse().unwrap(), reply.to_string())).collect();
    assert_eq!(replies.len(), entries.len(), "{text}");
    replies
}

#[test]
fn a_pipe_gets_values_and_nothing_else() {
    for arguments in [&[][..], &["repl"]] {
        let output = piped(arguments, "\u{feff}1 + 1\r\n\n# a comment\nprint(\"a\",\n  2)");
        assert_eq!((output.status.code(), &*output.stdout, &*output.stderr), (Some(0), &b"2\na 2\n"[..], &b""[..]));
    }
}

#[test]
fn a_failed_line_sets_the_exit_status_and_later_lines_still_run() {
    for mistake in ["nonesuch", "[1][2]", ":nonesuch", "let x = (1 +\n:breaks"] {
        let output = piped(&["repl"], &format!("{mistake}\n7\n:quit\n8\n"));
        assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b"7\n"[..]), "{mistake}");
    }
    assert_eq!(piped(&["repl"], "fn f() {\n").status.code(), Some(1));
}

#[test]
fn nothing_runs_when_the_model_is_refused() {
    for arguments in [&["repl", "missing.sim"][..], &["repl", "cars.sim", "--set", "cars=many"]] {
        let output = piped(arguments, "print(1)\n");
        assert_eq!((output.status.code(), &*output.stdout), (Some(2), &b""[..]));
    }
}

#[test]
fn the_terms_of_a_run_can_be_typed_unless_it_is_too_late() {
    let model = "ties in order\nrun until 10 warmup 3\nlet times = tally()\nevery 1 { times.add(now) }\n\
                 var order = \"\"\nfor i in 0..9 { at 1 { order += str(i) } }\nreport m = times.mean\nat end { print(order) }\n";
    assert_eq!(answers(&["repl"], &format!("{model}:run\n")), "@1\n@11\n012345678\nm = 6.5\n");
    for late in ["ties in order", "run until 2", "run until 9 warmup 2"] {
        let output = piped(&["repl"], &format!("every 1 {{}}\n:run 5\n{late}\n:run 12\nnow\n"));
        assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b"@1\n12\n"[..]), "{late}");
    }
}

#[test]
fn a_replay_uses_the_data_that_the_run_read() {
    let folder = tempfile::tempdir().unwrap();
    let model = "struct Row(x: Int)\nlet rows = read_csv(Row, \"rows.csv\")\nevery 1 { print(rows[0].x) }\nrun until 9";
    fs::write(folder.path().join("model.sim"), model).unwrap();
    fs::write(folder.path().join("rows.csv"), "x\n5\n").unwrap();
    // Saving over the data file spoils it, which only `:reload` may notice.
    let entries = [":skip 2", ":save rows.csv", ":back", ":skip 1", ":reload"].map(String::from);
    let replies = replies(folder.path(), &["repl", "model.sim"], &entries);
    assert_eq!((&*replies[0].1, &*replies[3].1), ("5\n5\n", "5\n"));
    assert!(replies[4].1.starts_with("Error"), "{}", replies[4].1);
}

#[test]
fn a_failed_top_level_can_be_inspected_as_far_as_it_got() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("model.sim"), "let a = [1]\nlet b = [a[3]]\nreport n = len(b)").unwrap();
    let replies = replies(folder.path(), &["repl", "model.sim"], &["a", "b", ":reports", ":run"].map(String::from));
    assert_eq!(replies[0].1, "[1]\n");
    assert!(replies[1..].iter().all(|(_, reply)| reply.contains(":reload")), "{replies:?}");
}

#[test]
fn a_file_that_sources_itself_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("loop.repl"), ":source loop.repl\n:source loop.repl\n").unwrap();
    let replies = replies(folder.path(), &["repl"], &[":source loop.repl".into()]);
    assert_eq!(replies[0].1.matches("is nested more than").count(), 1, "{replies:?}");
}

/// Scripts are promised to work for good, so neither this one nor its model may be changed.
#[test]
fn a_script_saved_by_the_first_release_still_arrives_at_its_state() {
    let script = fs::read_to_string(fixtures().join("saved_by_0.1.repl")).unwrap();
    let output =
        answers(&["repl"], &(script + "print(now, trips, Car.count, Car[0].timeout.time, bonus(), @3.pending)"));
    // The cars make 2, 3 and 3 trips by time 4, and the script adds 1100.
    assert_eq!(output.lines().last(), Some("5 1108 3 15 2216 false"));
}

#[test]
fn a_number_stays_a_handle_once_its_event_is_over() {
    let model = "event say(word: Str) { print(word, now) }\nfor i in 1..4 { schedule say(\"no. {i}\") at i }\n";
    for (lines, expected) in [
        ("cancel @2\n@2.pending\nreschedule @2 at 5\n:run", "false\nno. 1 1\nno. 3 3\nno. 2 5\n"),
        (":skip 1\n\"{@1.time}\"\ncancel @1\nreschedule @1 at 2.5\n:goto 2.5", "no. 1 1\ninf\nno. 2 2\nno. 1 2.5\n"),
        (":skip 1\nreschedule @1 at 1.5\n:skip 1\n:back\n@1.time", "no. 1 1\nno. 1 1.5\n1.5\n"),
        ("if true { at 0.5 { at 0.6 {} } }\n:goto 0.7\n@5.pending", "false\n"),
    ] {
        assert_eq!(answers(&["repl"], &format!("{model}{lines}\n")), expected, "{lines}");
    }
    let watched = answers(&["repl"], &format!("{model}:watch @2.pending\n:run\nnow\n"));
    assert!(watched.contains("changed from true to false") && watched.ends_with("\n2\n"), "{watched}");
    assert_eq!(piped(&["repl"], &format!("{model}@4.pending\n")).status.code(), Some(1));
}

#[test]
fn a_command_may_end_in_a_comment() {
    let lines = "var x = \"#\"\n:watch x + \"#\" # why\n:breaks\nlet e = schedule {} at 2\n:run # on\nnow\n";
    assert_eq!(answers(&["repl"], lines), "watch 1  x + \"#\"\n2\n");
}

#[test]
fn a_script_is_decoded_as_a_model_is_and_a_garbled_entry_fails_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("wide", Vec::from_iter("\u{feff}1\r\n\"é\"\r\n".encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(sandbox.sim_with_input("repl", ":source wide\n").exits(0).out, "1\né\n");
    sandbox.write("latin", b"1\nif true {\n print(2) # caf\xe9\n print(3)\n}\n4\n");
    assert_eq!(sandbox.sim_with_input("repl", ":source latin\n").exits(1).says("line 3 is not valid").out, "");
    let output = sandbox.command("repl").stdin(fs::File::open(sandbox.path("latin")).unwrap()).output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b"1\n4\n"[..]));
}

#[cfg(unix)]
#[test]
fn saving_follows_a_link_and_replaces_only_an_ordinary_file() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let metadata = |name| sandbox.path(name).symlink_metadata().unwrap();
    for (name, mode) in [("private", 0o600), ("locked", 0o444)] {
        sandbox.write(name, "old");
        fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    symlink("private", sandbox.path("link")).unwrap();
    let _socket = std::os::unix::net::UnixListener::bind(sandbox.path("socket")).unwrap();
    let ended = sandbox.sim_with_input("repl", "var x = 1\n:save link\n:save locked\n:save socket\n:save .\n");
    ended.exits(1).says("it is read-only").says("it is not an ordinary file").says("it is a folder");
    assert!(metadata("link").is_symlink() && metadata("socket").file_type().is_socket());
    assert!(sandbox.read("private").ends_with("var x = 1\n") && sandbox.read("locked") == "old");
    assert_eq!(metadata("private").permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_queue_is_searched_in_every_part_of_each_row() {
    let model = "event go(x: Float) {}\nevent say(x: Str) {}\nfor x in [1, 25, inf] { schedule go(x) at 1 priority floor(min(x, 2)) - 1 }\n\
                 for x in [\"no\", \"yes\"] { schedule say(x) at 2 }\n";
    for (text, rows) in [("go", 3), ("inf", 1), ("(25", 1), ("priority", 2), ("yes", 1), ("entry", 5), ("@2", 1)] {
        assert_eq!(answers(&["repl"], &format!("{model}:queue {text}\n")).lines().count(), rows, "{text}");
    }
}
