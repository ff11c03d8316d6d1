use super::{assert_same_files, with_walk};

#[test]
fn results_do_not_depend_on_the_jobs() {
    let sandbox = with_walk();
    for design in ["--runs 12", "--precision position=0.5 --runs 40"] {
        let run = |jobs| {
            sandbox.sim(&format!("run m.sim --sweep drift=0,1 {design} --jobs {jobs} --out {jobs} --force")).exits(0)
        };
        assert_eq!(run(1).out, run(5).out);
        assert_same_files(&sandbox, "1", "5");
    }
    assert!(sandbox.path("5/frames/view/point-1/000001.png").exists());
}

#[test]
fn merged_shards_are_the_whole_experiment_even_if_some_are_empty() {
    for shards in [1, 4, 7] {
        let (sandbox, experiment) = (with_walk(), "run m.sim --sweep drift=0,1 --runs 3");
        let whole = sandbox.sim(&format!("{experiment} --json --out whole")).exits(0);
        let folders: Vec<String> = (0..shards).rev().map(|index| index.to_string()).collect();
        for index in &folders {
            sandbox.sim(&format!("{experiment} --shard {index}/{shards} --out {index}")).exits(0).says("only shard");
        }
        assert_eq!(sandbox.sim(&format!("merge {} --json --out merged", folders.join(" "))).exits(0).out, whole.out);
        assert_same_files(&sandbox, "whole", "merged");
    }
}

#[test]
fn the_manifests_command_gives_the_same_folder() {
    let sandbox = with_walk();
    sandbox.write("two ways.csv", "name,drift\nup,1\ndown,-1\n");
    let flags = "--scenarios 'two ways.csv' --set steps=steps.csv --runs 2 --seed 9 --until 5 --ties in-order";
    sandbox.sim(&format!("run m.sim {flags} --jobs 2 --out first")).exits(0);
    let manifest: serde_json::Value = serde_json::from_str(&sandbox.read("first/manifest.json")).unwrap();
    sandbox.sim(&format!("{} --out second", &manifest["command"].as_str().unwrap()["sim".len()..])).exits(0);
    assert_same_files(&sandbox, "first", "second");
}

#[test]
fn resuming_complete_results_shows_them_as_they_were_shown() {
    let model = "param k = 1\nreport low = -inf\nreport far = if k > 1 { inf } else { 2.5 }\n\
                 report gap = if k > 5 { k } else { none }\n";
    let sandbox = crate::sandbox::Sandbox::with_model(model);
    for (folder, flags) in [("one", ""), ("many", "--sweep k=1,2 --runs 2")] {
        let command = format!("run m.sim {flags} --out {folder} --resume");
        let first = sandbox.sim(&command).exits(0).out;
        assert!(first.contains("-inf"), "{first}");
        assert_eq!(sandbox.sim(&command).exits(0).says("complete already").out, first);
    }
}
