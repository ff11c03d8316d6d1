use super::{checked, one_each};
use crate::limits;

#[test]
fn a_mistake_gets_one_message_with_its_cause_and_cure() {
    insta::assert_snapshot!("mistakes", one_each(include_str!("mistakes.txt"), true));
}

#[test]
fn independent_mistakes_of_every_stage_are_all_reported() {
    let (checker, errors) = checked(
        "let a = 1 +* 2
let b: Int = \"one\"
print(a, b, missing)
fn nap() { wait 1 }
nap()
event rest() { wait 1 }
every 1 { rest() }
at 0 { wait until now > 1 }",
    );
    let lines: Vec<_> = errors.iter().map(|error| checker.sources().locate(error.span.unwrap().start).line).collect();
    assert_eq!(lines, [1, 2, 3, 4, 7, 8]);
}

#[test]
fn a_flood_of_problems_is_cut_short_and_keeps_its_errors() {
    let (_, errors) = checked(&"print(missing)\n".repeat(limits::MESSAGES + 5));
    assert_eq!(errors.len(), limits::MESSAGES);
    assert_eq!(errors[limits::MESSAGES - 1].notes, ["only the first 200 of 205 problems are shown"]);

    let arms = "1 => {}\n".repeat(limits::MESSAGES + 5);
    let (_, shown) = checked(&format!("match 1 {{ {arms} _ => {{}} }}\nprint(missing)"));
    assert!(shown.iter().any(|diagnostic| diagnostic.is_error()));
}
