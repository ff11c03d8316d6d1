use serde_json::json;

use super::BAKERY;
use crate::sandbox::Sandbox;

#[test]
fn a_run_prints_its_lines_and_then_its_reports() {
    let ended = Sandbox::with_model(BAKERY).sim("run m.sim").exits(0);
    assert_eq!((&*ended.out, &*ended.err), ("Mill Lane Rye\nsold = 6\nshare = 0.6666666667\n", ""));
}

#[test]
fn a_model_may_come_from_standard_input() {
    assert!(Sandbox::new().sim_with_input("run - --until 5", BAKERY).exits(0).out.contains("sold = 10\n"));
    Sandbox::new().sim_with_input("run -", "\nprint(x)").exits(2).says("<stdin>:2:7");
}

#[test]
fn every_type_of_param_can_be_set_and_the_last_value_counts() {
    let sandbox = Sandbox::with_model(BAKERY);
    let ended = sandbox.sim("run m.sim --set gap=0.5 --set size=7 --set size=1e3 --set kind=spelt --set 'shop=a=b, c'");
    assert!(ended.exits(0).out.starts_with("a=b, c Spelt\nsold = 6000\n"));
    assert!(sandbox.sim("run m.sim --set open=FALSE").out.contains("sold = 0\n"));
}

#[test]
fn json_has_every_digit_and_sends_printed_lines_to_standard_error() {
    let ended = Sandbox::with_model(BAKERY).sim("run m.sim --json --seed 4").exits(0);
    let alone = |mean| json!({"n": 1, "mean": mean, "sd": null, "low": null, "high": null});
    let point = json!({
        "params": {"gap": 1, "size": 2, "kind": "Rye", "open": true, "shop": "Mill Lane"},
        "runs": [{"run": 0, "time": 3, "events": 3, "reports": {"sold": 6, "share": 2.0 / 3.0}}],
        "summary": {"sold": alone(json!(6)), "share": alone(json!(2.0 / 3.0))},
    });
    assert_eq!((ended.json(), &*ended.err), (json!({"seed": 4, "points": [point]}), "Mill Lane Rye\n"));
}

#[test]
fn json_has_null_for_what_is_not_a_finite_number() {
    let json = Sandbox::with_model("report a = inf\nreport b = tally().mean").sim("run m.sim --json").exits(0).json();
    assert_eq!(json["points"][0]["runs"][0]["reports"], json!({"a": null, "b": null}));
}

#[test]
fn the_seed_and_the_run_choose_the_draws() {
    let sandbox = Sandbox::with_model("print(random())");
    let [plain, zero, seed, run] =
        ["", "--seed 0 --run 0", "--seed 1", "--run 1"].map(|flags| sandbox.sim(&format!("run m.sim {flags}")).out);
    assert!(plain == zero && plain != seed && plain != run && seed != run);
}

#[test]
fn flags_override_the_horizon_the_warm_up_and_the_ties() {
    let sandbox =
        Sandbox::with_model("let t = tally()\nevery 1 { t.add(now) }\nrun until 9 warmup 2\nreport t = t.sum");
    assert_eq!(sandbox.sim("run m.sim --until 5 --warmup 4").out, "t = 9\n");
    sandbox.write("m.sim", "var s: [Int] = []\nfor i in 0..30 { at 1 { s.push(i) } }\nreport kept = s == sorted(s)");
    assert_eq!(sandbox.sim("run m.sim").out, "kept = false\n");
    assert_eq!(sandbox.sim("run m.sim --ties in-order").out, "kept = true\n");
}

#[test]
fn a_trace_shows_what_befalls_each_event() {
    let model = "event a() { }\nevent b() { }\nlet e = schedule a() at 1\nreschedule e at 2\n\
                 let f = schedule b() at 3\ncancel f";
    let sandbox = Sandbox::with_model(model);
    let lines = [
        "[0]   schedule @1 a() at 1  (m.sim:3)\n",
        "[0]   reschedule @1 a() at 2  (m.sim:4)\n",
        "[0]   schedule @2 b() at 3  (m.sim:5)\n",
        "[0]   cancel @2 b()  (m.sim:6)\n",
        "[2] fire @1 a()\n",
    ];
    assert_eq!(sandbox.sim("run --trace m.sim").exits(0).err, lines.concat());
    assert_eq!(sandbox.sim("run m.sim '--trace=b()'").exits(0).err, lines[2..4].concat());
}

#[test]
fn a_default_path_starts_from_the_model_and_one_that_is_set_from_here() {
    let sandbox = Sandbox::new();
    sandbox.write("in/m.sim", "param file: Path = \"x.csv\"\nstruct Row(x: Int)\nprint(read_csv(Row, file)[0].x)");
    sandbox.write("in/x.csv", "x\n1\n");
    sandbox.write("x.csv", "x\n2\n");
    assert_eq!(sandbox.sim("run in/m.sim").out, "1\n");
    assert_eq!(sandbox.sim("run in/m.sim --set file=x.csv").out, "2\n");
}

#[test]
fn a_single_run_writes_a_results_folder() {
    let sandbox = Sandbox::with_model(BAKERY);
    sandbox.sim("run m.sim --out a/b").exits(0);
    let names = "manifest.json report.html results.json runs.csv sales.csv summary.csv tallies.json";
    assert_eq!(sandbox.files("a/b").into_keys().collect::<Vec<_>>().join(" "), names);
    assert_eq!(sandbox.read("a/b/sales.csv"), "run,time,sold\n0,1,2\n0,2,4\n0,3,6\n");
    assert_eq!(sandbox.read("a/b/runs.csv"), "run,time,events,sold,share,error\n0,3,3,6,0.6666666666666666,\n");
    assert_eq!(sandbox.read("a/b/results.json"), sandbox.sim("run m.sim --json").out);
}
