//! Changes to a model's tokens, which often leave it fit to reach the checker and the compiler.

use std::ops::Range;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// The fuzzer's dictionary, separated by white space.
const WORDS: &str = include_str!("words.txt");

pub struct Mutator(SplitMix64);

impl Mutator {
    pub fn new(seed: u32) -> Mutator {
        Mutator(SplitMix64::seed_from_u64(seed.into()))
    }

    pub fn mutate(&mut self, text: &str) -> String {
        let mut tokens = tokens(text);
        let words: Vec<&str> = WORDS.split_whitespace().collect();
        let (word, phrase, other) = (words[self.below(words.len())], self.phrase(&tokens), self.phrase(&tokens));
        let (at, copy) = (phrase.start, tokens[other].to_vec());
        let replacement = match self.below(8) {
            0 => vec![],
            1 => vec![word],
            2 => [&[word, " "], &tokens[phrase.clone()]].concat(),
            3 => tokens[phrase.clone()].repeat(1 << self.below(6)),
            4 => copy,
            5 => [&copy, &tokens[phrase.clone()]].concat(),
            _ => {
                // One name, number or symbol for another, from this text or from the dictionary.
                let pool = if self.below(2) == 0 { &tokens } else { &words };
                let is_alike = |it: &&str| tokens.get(at).is_some_and(|token| class(token) == class(it));
                let alike: Vec<&str> = pool.iter().copied().filter(is_alike).collect();
                if !alike.is_empty() {
                    tokens[at] = alike[self.below(alike.len())];
                }
                return tokens.concat();
            }
        };
        tokens.splice(phrase, replacement);
        tokens.concat()
    }

    /// Puts a phrase of `donor` in the place of one of `host`, or before it.
    pub fn splice(&mut self, host: &str, donor: &str) -> String {
        let (mut host, donor) = (tokens(host), tokens(donor));
        let (place, graft) = (self.phrase(&host), self.phrase(&donor));
        let end = if self.below(2) == 0 { place.start } else { place.end };
        host.splice(place.start..end, donor[graft].iter().copied());
        host.concat()
    }

    /// A token, an operand or a statement, with all that its brackets hold.
    fn phrase(&mut self, tokens: &[&str]) -> Range<usize> {
        let mut start = self.below(tokens.len().max(1));
        start += tokens[start..].iter().take_while(|token| token.trim().is_empty()).count();
        let is_last: fn(&str) -> bool = match self.below(3) {
            0 => |_| true,
            1 => |token| token.trim().is_empty(),
            _ => {
                start = tokens[..start].iter().rposition(|token| *token == "\n").map_or(0, |at| at + 1);
                |token| token == "\n"
            }
        };
        let mut depth = 0;
        for (at, &token) in tokens.iter().enumerate().skip(start) {
            depth += i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"));
            if depth < 0 || (depth == 0 && is_last(token)) {
                return start..(at + usize::from(depth == 0)).max(start + 1);
            }
        }
        start..tokens.len()
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }
}

/// Words and numbers whole, and other characters singly.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        rest = after;
    }
    tokens
}

fn class(token: &str) -> [bool; 3] {
    [char::is_lowercase, char::is_uppercase, char::is_numeric].map(|is| token.starts_with(is))
}
