//! What Linux tells of the memory that is left. It promises more than it has, and kills a process that then uses it, so
//! no allocation fails first. Elsewhere these files are missing, and nothing is known.

use std::fs;
use std::path::{Path, PathBuf};

/// A process is nearly full when it holds this many times what it could still get.
const HELD_TO_LEFT: usize = 9;
/// A process that holds less is not to blame for a full machine.
const BLAMELESS_BYTES: usize = 64 << 20;
/// Once it is nearly full, growth by this share of it is noticed.
const NOTICED_GROWTH: usize = 50;

pub struct Gauge {
    proc: PathBuf,
    /// The least of the limits on resident memory: `ulimit -m`, a container's, a cluster job's.
    allowed: usize,
    /// What was held when it was last found to be filling up.
    held_before: usize,
}

impl Gauge {
    /// `root` holds `proc` and `sys`.
    pub fn new(root: &Path) -> Option<Gauge> {
        let limits = fs::read_to_string(root.join("proc/self/limits")).ok()?;
        let allowed = group_limits(root).into_iter().chain(number_after(&limits, "Max resident set")).min();
        Some(Gauge { proc: root.join("proc"), allowed: allowed.unwrap_or(usize::MAX), held_before: 0 })
    }

    /// Whether memory is nearly full, and more is held than when that was last said. A prompt can then still look.
    pub fn is_filling_up(&mut self) -> bool {
        let held = self.total("self/status", &["VmRSS:"]).unwrap_or(0);
        let on_machine = || self.total("meminfo", &["MemAvailable:", "SwapFree:"]).unwrap_or(usize::MAX);
        if held <= BLAMELESS_BYTES || held / HELD_TO_LEFT <= on_machine().min(self.allowed.saturating_sub(held)) {
            self.held_before = 0;
        } else if held > self.held_before + held / NOTICED_GROWTH {
            self.held_before = held;
            return true;
        }
        false
    }

    /// In bytes, of entries that are in KiB.
    fn total(&self, file: &str, entries: &[&str]) -> Option<usize> {
        let text = fs::read_to_string(self.proc.join(file)).ok()?;
        entries.iter().map(|entry| number_after(&text, entry)).sum::<Option<usize>>()?.checked_mul(1024)
    }
}

/// The lesser of `ulimit -v` and `ulimit -d`, in bytes. Both count threads' stacks, used or not.
pub fn address_space(root: &Path) -> Option<usize> {
    let limits = fs::read_to_string(root.join("proc/self/limits")).ok()?;
    ["Max address space", "Max data size"].iter().filter_map(|entry| number_after(&limits, entry)).min()
}

/// Those of this process's control group and of the groups above it, in either version of the interface.
fn group_limits(root: &Path) -> Vec<usize> {
    let memberships = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    let mut limits = Vec::new();
    for membership in memberships.lines() {
        let (mount, file, group) = match membership.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        let read = |group| fs::read_to_string(root.join(mount).join(group).join(file)).ok();
        let texts = Path::new(group.trim_start_matches('/')).ancestors().filter_map(read);
        limits.extend(texts.filter_map(|text| number_after(&text, "")));
    }
    limits
}

/// None for `unlimited` and `max`.
fn number_after(text: &str, entry: &str) -> Option<usize> {
    text.lines().find_map(|line| line.strip_prefix(entry))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a process that holds `held` MiB is nearly full, with `available` MiB free and these further files.
    fn is_nearly_full(held: usize, available: usize, files: &[(&str, &str)]) -> bool {
        let root = tempfile::tempdir().unwrap();
        let status = format!("VmHWM:\t99999999 kB\nVmRSS:\t{} kB\n", held << 10);
        let machine = format!("MemFree: 1 kB\nMemAvailable:   {} kB\nSwapFree: 0 kB\n", available << 10);
        let limits = "Max resident set          unlimited            unlimited            bytes\n";
        let usual = [("proc/self/status", &*status), ("proc/meminfo", &machine), ("proc/self/limits", limits)];
        for (name, text) in usual.iter().chain(files) {
            fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            fs::write(root.path().join(name), text).unwrap();
        }
        let mut gauge = Gauge::new(root.path()).unwrap();
        let first = gauge.is_filling_up();
        assert!(!gauge.is_filling_up(), "nothing has grown since");
        first
    }

    #[test]
    fn a_process_is_nearly_full_at_nine_tenths_of_what_the_machine_can_give_it() {
        assert!(!is_nearly_full(890, 110, &[]));
        assert!(is_nearly_full(910, 90, &[]));
        assert!(!is_nearly_full(10, 0, &[]));
    }

    #[test]
    fn the_limit_of_any_enclosing_control_group_counts() {
        let unified = [
            ("proc/self/cgroup", "0::/job/step\n"),
            ("sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("sys/fs/cgroup/job/memory.max", "1048576000\n"),
        ];
        let in_container = [
            ("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/a\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576000\n"),
        ];
        for files in [&unified[..], &in_container] {
            assert!(!is_nearly_full(890, 50_000, files));
            assert!(is_nearly_full(910, 50_000, files));
        }
    }
}
