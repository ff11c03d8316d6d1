use std::collections::BTreeMap;

use super::{NEVER, fire, fire_all, schedule};
use crate::engine::{Engine, Rank, Start, Ties};

/// The 99.9% points of chi-squared, by degrees of freedom.
const CHI_SQUARED_23: f64 = 49.73;
const CHI_SQUARED_17: f64 = 40.79;
const CHI_SQUARED_3: f64 = 16.27;

/// Pearson's statistic for the claim that `kinds` outcomes are equally likely.
fn chi_squared(outcomes: impl Iterator<Item = Vec<usize>>, kinds: usize) -> f64 {
    let mut counts = BTreeMap::new();
    outcomes.for_each(|outcome| *counts.entry(outcome).or_insert(0.0) += 1.0);
    assert_eq!(counts.len(), kinds);
    let expected = counts.values().sum::<f64>() / kinds as f64;
    counts.values().map(|count| (count - expected) * (count - expected) / expected).sum()
}

fn tied(seed: u64, count: usize) -> Engine<usize> {
    let mut engine = Engine::new(Ties::Random, seed);
    for label in 0..count {
        schedule(&mut engine, label, 1.0, Rank::DEFAULT);
    }
    engine
}

#[test]
fn every_order_is_equally_likely_across_seeds() {
    let orders = (0..12_000).map(|seed| fire_all(&mut tied(seed, 4), NEVER));
    assert!(chi_squared(orders, 24) < CHI_SQUARED_23);
}

#[test]
fn every_order_is_equally_likely_across_ticks() {
    let mut engine = Engine::new(Ties::Random, 1);
    for label in 0..4 {
        let id = engine.create(label, Rank::DEFAULT, false);
        engine.repeat(id, 1.0, Start::AfterPeriod, NEVER).unwrap();
    }
    let orders = (1..=12_000).map(|tick| fire_all(&mut engine, tick.into()));
    assert!(chi_squared(orders, 24) < CHI_SQUARED_23);
}

#[test]
fn an_event_booked_for_now_has_the_same_chance_as_those_waiting() {
    let orders = (0..9000).map(|seed| {
        let mut engine = tied(seed, 3);
        let first = fire(&mut engine, NEVER).unwrap();
        schedule(&mut engine, 3, 1.0, Rank::DEFAULT);
        [vec![first], fire_all(&mut engine, NEVER)].concat()
    });
    assert!(chi_squared(orders, 3 * 6) < CHI_SQUARED_17);
}

#[test]
fn a_tie_stays_fair_when_a_member_is_cancelled_during_it() {
    let orders = (0..12_000).filter_map(|seed| {
        let mut engine = tied(seed, 3);
        let cancelled = schedule(&mut engine, 9, 1.0, Rank::DEFAULT);
        let first = fire(&mut engine, NEVER).filter(|&label| label != 9)?;
        engine.unbook(cancelled);
        schedule(&mut engine, 3, 1.0, Rank::DEFAULT);
        Some([vec![first], fire_all(&mut engine, NEVER)].concat())
    });
    assert!(chi_squared(orders, 3 * 6) < CHI_SQUARED_17);
}

#[test]
fn a_tie_that_empties_and_fills_again_makes_new_draws() {
    let orders = (0..4000).map(|seed| {
        let mut engine = tied(seed, 2);
        let first = fire_all(&mut engine, NEVER);
        schedule(&mut engine, 0, 1.0, Rank::DEFAULT);
        schedule(&mut engine, 1, 1.0, Rank::DEFAULT);
        [first, fire_all(&mut engine, NEVER)].concat()
    });
    assert!(chi_squared(orders, 4) < CHI_SQUARED_3);
}

#[test]
fn other_times_and_ranks_do_not_change_a_tie() {
    let urgent = Rank::priority(-1).unwrap();
    let mut crowded = tied(5, 100);
    for time in [0.5, 1.0].repeat(50) {
        schedule(&mut crowded, 100, time, urgent);
    }
    let mut order = Vec::new();
    while let Some(label) = fire(&mut crowded, NEVER) {
        if label < 100 {
            order.push(label);
            schedule(&mut crowded, 100, 1.0, urgent);
            schedule(&mut crowded, 100, 1.0, urgent);
        }
    }
    assert_eq!(order, fire_all(&mut tied(5, 100), NEVER));
}

#[test]
fn priority_numbers_lie_between_the_named_ranks() {
    let [low, zero, high] = [-1000, 0, 1000].map(|number| Rank::priority(number).unwrap());
    let ranks = [Rank::WARM_UP, low, zero, high, Rank::GIVE_UP, Rank::LAST];
    assert!(ranks.is_sorted_by(|a, b| a < b));
    assert_eq!(zero, Rank::DEFAULT);
    assert_eq!(ranks.map(Rank::number), [None, Some(-1000), Some(0), Some(1000), None, None]);
    assert_eq!([i64::MIN, -1001, 1001].map(Rank::priority), [None; 3]);
}
