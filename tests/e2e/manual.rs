//! Runs the examples in README.md and docs/, and follows their links.
//!
//! Each page gets a folder of its own, with a copy of models/, and its fenced blocks are taken in order:
//!
//! - `sim`: a model, run as one of the language's cases. Its `#>` lines are its output, and it gives no warning.
//! - `sim NAME`, `csv NAME`, `text NAME`: saved under that name. A model is also checked.
//! - `console`: each `$` line is run, and must print the lines below it: standard output, then standard error. A line
//!   `...` stands for any lines. `UPDATE_DOCS=1 cargo test --test e2e manual` rewrites those that differ.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cases::mismatch;
use crate::sandbox::Sandbox;

struct Page {
    path: PathBuf,
    text: String,
}

struct Block<'a> {
    /// What follows the opening fence.
    kind: &'a str,
    text: &'a str,
}

fn pages() -> Vec<Page> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = [root.to_owned(), root.join("docs")].into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let paths = files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths.map(|path| Page { text: fs::read_to_string(&path).unwrap(), path }).collect()
}

impl Page {
    fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.text.split("\n```").skip(1).step_by(2).map(|fenced| {
            let (kind, text) = fenced.split_once('\n').unwrap_or((fenced, ""));
            Block { kind, text }
        })
    }

    fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("\n```").step_by(2).flat_map(str::lines)
    }

    /// What follows `#` in a link to each heading.
    fn anchors(&self) -> impl Iterator<Item = String> {
        self.prose().filter(|line| line.starts_with('#')).map(|heading| {
            let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
            words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
        })
    }

    fn links(&self) -> impl Iterator<Item = &str> {
        let outside_code = self.prose().flat_map(|line| line.split('`').step_by(2));
        outside_code.flat_map(|text| text.split("](").skip(1)).filter_map(|rest| Some(rest.split_once(')')?.0))
    }

    /// Describes each example that does not do what the page says.
    fn faults(&self) -> Vec<String> {
        let mut terminal = Terminal { sandbox: Sandbox::new(), folder: ".".into() };
        terminal.sandbox.copy_in("models", "models");
        let mut faults = Vec::new();
        let mut updated = self.text.clone();
        for Block { kind, text } in self.blocks() {
            if kind == "sim" {
                faults.extend(fault_in_model(text));
            } else if let Some((language, name)) = kind.split_once(' ') {
                terminal.sandbox.write(&format!("{}/{name}", terminal.folder), format!("{text}\n"));
                if language == "sim" {
                    faults.extend(Some(terminal.enter(&format!("sim check {name}"))).filter(|said| !said.is_empty()));
                }
            } else if kind == "console" {
                for exchange in text.strip_prefix("$ ").expect("a console block starts with `$ `").split("\n$ ") {
                    let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    let said = terminal.enter(command);
                    if !fits(&lines(expected), &lines(&said)) {
                        faults.push(format!("$ {exchange}\n--- but it printed:\n{said}"));
                        let actual = format!("$ {command}\n{said}");
                        updated = updated.replacen(&format!("$ {exchange}\n"), &actual, 1);
                    }
                }
            }
        }
        if updated != self.text && std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&self.path, updated).unwrap();
        }
        faults.iter().map(|fault| format!("=== {}\n{fault}", self.path.display())).collect()
    }
}

/// Holds the model to its `#>` lines, and to any `#! rejected` or `#! error` mark. It may give no warning.
pub fn fault_in_model(text: &str) -> Option<String> {
    let ended = Sandbox::with_model(text).sim("run m.sim");
    let warning = || (ended.status == Some(0) && !ended.err.is_empty()).then(|| ended.err.clone());
    mismatch("m.sim", text, &ended).or_else(warning).map(|fault| format!("{text}\n--- {fault}"))
}

/// The few shell commands that the manual uses.
struct Terminal {
    sandbox: Sandbox,
    folder: String,
}

impl Terminal {
    /// What the command prints.
    fn enter(&mut self, command: &str) -> String {
        let (program, arguments) = command.split_once(' ').unwrap_or((command, ""));
        let path = format!("{}/{arguments}", self.folder);
        match program {
            "sim" => self.sim(arguments),
            "cat" => self.sandbox.read(&path),
            "cd" => {
                self.folder = path;
                String::new()
            }
            "ls" => {
                let entries = self.sandbox.path(&path).read_dir().unwrap_or_else(|error| panic!("{command}: {error}"));
                let mut names: Vec<String> =
                    entries.map(|it| format!("{}\n", it.unwrap().file_name().display())).collect();
                names.sort();
                names.into_iter().filter(|name| !name.starts_with('.')).collect()
            }
            _ => panic!("`{command}` cannot be tested: put it in an `sh` block"),
        }
    }

    fn sim(&self, arguments: &str) -> String {
        let folder = self.sandbox.path(&self.folder);
        let (arguments, input) = arguments.split_once(" < ").map_or((arguments, None), |(a, file)| (a, Some(file)));
        let mut command = self.sandbox.command(arguments);
        if let Some(file) = input {
            command.stdin(fs::File::open(folder.join(file)).unwrap());
        }
        let output = command.current_dir(folder).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

/// `...` stands for any lines but the start of an error or a warning.
fn fits(expected: &[&str], said: &[&str]) -> bool {
    let is_trouble = |line: &str| ["error", "warning"].iter().any(|word| line.to_lowercase().starts_with(word));
    match (expected, said) {
        (["...", rest @ ..], _) => {
            let most = said.iter().take_while(|line| !is_trouble(line)).count();
            (0..=most).any(|skipped| fits(rest, &said[skipped..]))
        }
        ([line, rest @ ..], [first, others @ ..]) => line == first && fits(rest, others),
        _ => expected.is_empty() && said.is_empty(),
    }
}

#[test]
fn every_example_does_what_its_page_says() {
    let pages = pages();
    assert!(pages.iter().flat_map(Page::blocks).any(|block| block.kind == "sim"));
    let faults: Vec<String> = pages.iter().flat_map(Page::faults).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn an_example_that_is_wrong_is_noticed() {
    assert!(fault_in_model("print(1)\n#> 1").is_none());
    for wrong in ["print(1)\n#> 2", "print(1)", "print(x)", "let x = 1 #! rejected", "print(x) #! error"] {
        assert!(fault_in_model(wrong).is_some(), "{wrong}");
    }
    assert!(fault_in_model("param unused = 1").is_some());
    assert!(fits(&["a", "...", "d"], &["a", "b", "c", "d"]));
    assert!(!fits(&["a", "...", "c"], &["a", "b", "c", "d"]));
    assert!(!fits(&["..."], &["a", "Error: b"]));
}

#[test]
fn every_relative_link_leads_somewhere() {
    let pages = pages();
    let leads_somewhere = |page: &Page, link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
        let Ok(target) = target.canonicalize() else { return false };
        let has_anchor = |it: &Page| it.path.canonicalize().unwrap() == target && it.anchors().any(|it| it == anchor);
        anchor.is_empty() || pages.iter().any(has_anchor)
    };
    let links: Vec<_> = pages.iter().flat_map(|page| page.links().map(move |link| (page, link))).collect();
    assert!(!links.is_empty());
    let broken = links.iter().filter(|(page, link)| !link.contains("://") && !leads_somewhere(page, link));
    let broken: Vec<String> = broken.map(|(page, link)| format!("{}: {link}", page.path.display())).collect();
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
