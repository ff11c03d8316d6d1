use super::{checked, one_each};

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
