//! Each case in mistakes.txt is one mistake, so it must give one message. The snapshot shows both.

use super::parsed;

#[test]
fn a_mistake_gets_one_message_with_its_cause_and_cure() {
    let mut shown = String::new();
    let mut miscounted = Vec::new();
    for case in include_str!("mistakes.txt").split("--- ").skip(1) {
        let (name, model) = case.split_once('\n').unwrap();
        let (sources, parsed) =
            parsed(&model.replace("<NBSP>", "\u{a0}").replace("<ZWSP>", "\u{200b}").replace("<CR>", "\r"));
        if parsed.diagnostics.len() != 1 {
            miscounted.push(name);
        }
        shown += &format!("=== {name}\n{model}\n");
        shown.extend(parsed.diagnostics.iter().map(|diagnostic| diagnostic.render(&sources, false) + "\n"));
    }
    insta::assert_snapshot!("mistakes", shown);
    assert_eq!(miscounted, [""; 0]);
}
