//! Feeds libFuzzer's inputs to every stage that reads a model. `fuzz/run` builds and starts it.

#![no_main]

mod mutation;

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target, fuzzer_mutate};

use mutation::Mutator;

static RUNS_MODELS: LazyLock<bool> = LazyLock::new(|| std::env::var_os("FUZZ_RUNS_MODELS").is_some());

fuzz_target!(|bytes: &[u8]| dotsim::fuzzing::exercise(bytes, *RUNS_MODELS));

fuzz_mutator!(|bytes: &mut [u8], size: usize, room: usize, seed: u32| {
    // A quarter of the changes are libFuzzer's own, to raw bytes.
    if seed.is_multiple_of(4) {
        return fuzzer_mutate(bytes, size, room);
    }
    let mutant = Mutator::new(seed).mutate(&String::from_utf8_lossy(&bytes[..size]));
    fit(&mutant, &mut bytes[..room])
});

fuzz_crossover!(|host: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
    fit(&Mutator::new(seed).splice(&String::from_utf8_lossy(host), &String::from_utf8_lossy(donor)), out)
});

fn fit(text: &str, out: &mut [u8]) -> usize {
    let size = text.len().min(out.len());
    out[..size].copy_from_slice(&text.as_bytes()[..size]);
    size
}
