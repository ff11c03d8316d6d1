//! Deep and long input. A rule that took exponential time would never finish these.

use super::parsed;
use crate::limits::{CHAIN, NESTING, STACK_BYTES};

fn messages(text: String) -> Vec<String> {
    let read = move || parsed(&text).1.diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(read).unwrap().join().unwrap()
}

const WRAPPERS: &[(&str, &str)] = &[
    ("(", ")"),
    ("[", "]"),
    ("[1: ", "]"),
    ("[", " for x in xs]"),
    ("f(", ")"),
    ("f(a = x => ", ")"),
    ("at(", ")"),
    ("at (1) { ", " }"),
    ("remove (", ")"),
    ("xs[", "]"),
    ("\"{", "}\""),
    ("if c { ", " }"),
    ("if ", " { }"),
    ("match x { 1 => ", " }"),
    ("schedule f() at ", ""),
    ("use r { ", " }"),
];

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_past_it() {
    for (open, close) in WRAPPERS {
        let nest = |depth: usize, core: &str| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
        if !open.starts_with("remove") {
            assert_eq!(messages(nest(NESTING - 1, "1")), [""; 0], "{open}");
            assert_eq!(messages(nest(NESTING + 2, "1")), ["this is nested more than 200 levels deep"], "{open}");
        }
        assert_eq!(messages(nest(NESTING / 4, "1 1")).len(), 1, "{open}");
    }
}

#[test]
fn nesting_without_brackets_cannot_overflow_the_stack() {
    for text in
        ["if ".repeat(200_000), format!("let x: {}", "Set<".repeat(200_000)), "\"{".repeat(9) + &"(".repeat(200_000)]
    {
        assert_eq!(messages(text).len(), 1);
    }
}

#[test]
fn a_chain_is_read_up_to_its_limit_and_refused_past_it() {
    for (link, end) in [("1 + ", "1"), ("2 ** ", "1"), ("- ", "1"), ("not ", "x"), ("a ?? ", "b"), ("a.", "b")] {
        assert_eq!(messages(link.repeat(CHAIN) + end), [""; 0], "{link}");
        assert_eq!(messages(link.repeat(CHAIN + 1) + end), ["this expression chains more than 2500 operations"]);
    }
}

#[test]
fn chains_inside_one_another_count_together() {
    let sum = " + 1".repeat(CHAIN / 2 + 1);
    assert_eq!(messages(format!("(1{sum}){sum}")).len(), 1);
    assert_eq!(messages(format!("f(1{sum}, 1{sum})")).len(), 0);
}

#[test]
fn a_thousand_else_ifs_are_one_level() {
    assert_eq!(messages("if c { 1 } else ".repeat(1000) + "{ 2 }"), [""; 0]);
}
