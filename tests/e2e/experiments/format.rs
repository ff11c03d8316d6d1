//! tests/format-1 holds folders in the first results format, less report.html. They must open in every release, so
//! neither they nor their model may ever be changed.

use super::assert_same_files;
use crate::sandbox::Sandbox;

const EXPERIMENT: &str = "run m.sim --sweep k=1,2 --runs 2 --until never";

fn stored() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/format-1", ".");
    sandbox
}

/// The model records `k * 3 * time`.
fn assert_results(sandbox: &Sandbox, folder: &str) {
    let rows = "1,0,1,3\n1,0,2,6\n1,1,1,3\n1,1,2,6\n2,0,1,6\n2,0,2,12\n2,1,1,6\n2,1,2,12\n";
    assert_eq!(sandbox.read(&format!("{folder}/made.csv")), format!("k,run,time,amount\n{rows}"));
    for file in ["runs.csv", "summary.csv", "results.json", "tallies.json"] {
        assert_eq!(sandbox.read(&format!("{folder}/{file}")), sandbox.read(&format!("complete/{file}")));
    }
    assert!(sandbox.path(&format!("{folder}/frames/view/point-1/000001.png")).exists());
}

#[test]
fn stored_shards_merge() {
    let sandbox = stored();
    sandbox.sim("merge shard-0 shard-1 --out merged").exits(0);
    assert_results(&sandbox, "merged");
}

#[test]
fn a_stored_unfinished_experiment_resumes() {
    let sandbox = stored();
    sandbox.sim(&format!("{EXPERIMENT} --out unfinished --resume")).exits(0).says("Resuming; 2 of the runs");
    assert_results(&sandbox, "unfinished");
}

#[test]
fn stored_results_are_read_and_replaced() {
    let sandbox = stored();
    let ended = sandbox.sim(&format!("{EXPERIMENT} --out complete --resume --json")).exits(0).says("complete already");
    assert_eq!(ended.json()["points"][1]["summary"]["total"]["difference"]["mean"], 9);
    sandbox.write("m.sim", "report x = 1");
    sandbox.sim("run m.sim --out complete --force").exits(0);
    sandbox.sim("run m.sim --out fresh").exits(0);
    assert_same_files(&sandbox, "complete", "fresh");
}
