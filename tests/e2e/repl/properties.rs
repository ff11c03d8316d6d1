//! Whatever is typed: looking never changes the run, `:queue` tells the future, and `:save` keeps the state.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{answers, fixtures, piped, replies};

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn look_or_move() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let looks = vec![
        ":queue", ":queue 3 visit", ":show desk", ":show parts", ":show inside", ":show Walker.random()", ":reports",
        ":agents Walker", ":why @2", ":why served", ":show Walker[0].walking", "random()", "arrivals.normal(0, 1)", "stream(\"new\").random()", "waits.quantile(0.5)",
        "shuffled(Walker.all)", ":break visit", ":watch served", ":break when desk.queued > 0", ":step 0", ":run",
        "@2.pending", "@3.time", ":watch @9.time", ":watch @20.pending",
    ];
    prop_oneof![
        4 => select(looks).prop_map(String::from),
        1 => (1..30u32).prop_map(|count| format!(":step {count}")),
        1 => (1..8u32).prop_map(|count| format!(":tick {count}")),
        1 => (0..12u32).prop_map(|count| format!(":back {count}")),
        1 => (0.0..25.0f64).prop_map(|delay| format!(":run now + {delay}")),
        1 => (0..50u32).prop_map(|time| format!(":goto {time}")),
    ]
}

fn change() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let changes = vec![
        "marks += randint(1, 1000)", "schedule visit(99) after random()", "spawn Walker()", "remove Walker[1]",
        "desk.capacity = 1", "fn stir(x: Int) { digest = (digest * 17 + x) % 1_000_003 }", "pause()",
        "at pause { marks += randint(1, 9) }", "marks += 1; assert(false)", "marks = \"rejected\"",
        ":{\nmarks += 1\nmarks *= 2\n:}", "after 3 { assert(marks < 0) }", "cancel @2", "reschedule @9 after 1",
    ];
    select(changes).prop_map(String::from)
}

fn flags() -> impl Strategy<Value = String> {
    (0..1000u32, select(vec!["", " --until 22", " --ties in-order", " --run 3"]))
        .prop_map(|(seed, other)| format!("mixed.sim --seed {seed}{other}"))
}

fn with<'a>(command: &'a str, flags: &'a str) -> Vec<&'a str> {
    std::iter::once(command).chain(flags.split(' ')).collect()
}

fn numbers(rows: &str) -> Vec<&str> {
    rows.lines().filter_map(|row| row.split(' ').next()).filter(|word| word.starts_with('@')).collect()
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn looking_and_moving_give_the_results_of_a_plain_run(flags in flags(), lines in vec(look_or_move(), 0..16)) {
        let expected = answers(&with("run", &flags), "");
        let output = answers(&with("repl", &flags), &(lines.join("\n") + "\n:skip 1000000\nprint(\"§\")\n:run\n"));
        prop_assert_eq!(output.split_once("§\n").unwrap().1, expected);
    }

    #[test]
    fn a_saved_script_arrives_at_the_same_state(
        flags in flags(),
        lines in vec(prop_oneof![2 => look_or_move(), 1 => change()], 0..16),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state.repl");
        let questions = "print(\"§\")\nnow\n:queue 99\n:reports\nmarks += randint(1, 1000)\n:skip 1000000\n:run\n";
        let state = |arguments: &[&str], lines: &str| {
            let output = String::from_utf8(piped(arguments, &format!("{lines}\n{questions}")).stdout).unwrap();
            output.split_once('§').unwrap().1.to_string()
        };
        let deletions: String = (1..=lines.len()).map(|number| format!("\n:delete {number}")).collect();
        let typed = state(&with("repl", &flags), &format!("{}\n:save {}{deletions}", lines.join("\n"), path.display()));
        prop_assert_eq!(state(&["repl"], &std::fs::read_to_string(path).unwrap()), typed);
    }

    #[test]
    fn events_fire_in_the_order_of_the_queue(
        flags in flags(),
        bookings in vec((1..4u32, select(vec!["", "priority 1", "last"]), any::<bool>()), 1..25),
        (cancelled, fired) in (1..25usize, 0..12u32),
    ) {
        let booking = |(time, priority, repeats): &(u32, &str, bool)| {
            let when = if *repeats { format!("every 1 from {time} until 4") } else { format!("at {time}") };
            format!("schedule idle() {when} {priority}; ")
        };
        let entries = [
            format!("event idle() {{}}; {}", bookings.iter().map(booking).collect::<String>()),
            format!("cancel @{}", cancelled.min(bookings.len())),
            format!(":skip {fired}"),
            ":queue 99".into(),
            ":step 999".into(),
        ];
        let replies = replies(&fixtures(), &with("repl", flags.trim_start_matches("mixed.sim ")), &entries);
        prop_assert!(replies.iter().all(|(_, reply)| !reply.contains("Error")), "{:?}", replies);
        let first_firings = indexmap::IndexSet::<&str>::from_iter(numbers(&replies[4].1));
        prop_assert_eq!(numbers(&replies[3].1), Vec::from_iter(first_firings));
    }
}
