use serde_json::Value;

use super::values;
use crate::sandbox::Sandbox;

fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    (mean, (values.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>() / (n - 1.0)).sqrt())
}

/// Each entry of the report is an experiment of its own. With 4 runs, a normal interval would cover only 86%.
#[test]
fn intervals_cover_the_true_mean_and_difference_95_times_in_100() {
    let model = "param mean = 0\nlet own = stream(\"at {mean}\")\n\
                 report x = [i: normal(mean, 3) + own.normal(0, 1) for i in 0..3000]";
    let json = Sandbox::with_model(model).sim("run m.sim --runs 4 --sweep mean=5,7 --json").exits(0).json();
    let estimates = json["points"][1]["summary"].as_object().unwrap();
    let covers = |it: &Value, truth| (it["low"].as_f64().unwrap()..it["high"].as_f64().unwrap()).contains(&truth);
    let means = estimates.values().filter(|it| covers(it, 7.0)).count();
    let differences = estimates.values().filter(|it| covers(&it["difference"], 2.0)).count();
    // Each count is binomial, with a mean of 2850 and a standard deviation of 12.
    assert!(means.abs_diff(2850) < 40 && differences.abs_diff(2850) < 40, "{means}, {differences}");
}

#[test]
fn an_interval_is_students_and_a_difference_is_paired() {
    let sandbox = Sandbox::with_model("param k = 1\nreport x = k * random()");
    let json = sandbox.sim("run m.sim --runs 10 --sweep k=1,3 --json").exits(0).json();
    let (mean, sd) = mean_and_sd(&values(&json["points"][0], "x"));
    let half_width = 2.262_157 * sd / 10f64.sqrt();
    let (first, second) = (&json["points"][0]["summary"]["x"], &json["points"][1]["summary"]["x"]);
    for (estimate, factor) in [(first, 1.0), (second, 3.0), (&second["difference"], 2.0)] {
        for (field, value) in [("mean", mean), ("low", mean - half_width), ("high", mean + half_width)] {
            assert!((estimate[field].as_f64().unwrap() - factor * value).abs() < 1e-6, "{field} of {estimate}");
        }
    }
    assert!(first.get("difference").is_none());
}

#[test]
fn precision_takes_the_fewest_runs_that_reach_it_and_at_least_ten() {
    let sandbox = Sandbox::with_model("param sd = 1.0\nreport x = normal(10, sd)");
    let json = sandbox.sim("run m.sim --sweep sd=0.01,1.5 --precision x=0.05 --jobs 4 --json").exits(0).json();
    assert_eq!(json["points"][0]["summary"]["x"]["n"], 10);
    let taken = json["points"][1]["summary"]["x"]["n"].as_u64().unwrap();
    assert!(taken > 10);
    for runs in 10..=taken {
        let json = sandbox.sim(&format!("run m.sim --set sd=1.5 --runs {runs} --json")).json();
        let [mean, high] = ["mean", "high"].map(|field| json["points"][0]["summary"]["x"][field].as_f64().unwrap());
        assert_eq!(high - mean <= 0.05 * mean, runs == taken, "{runs} runs");
    }
}

#[test]
fn a_precision_that_is_not_reached_is_warned_of() {
    let sandbox = Sandbox::with_model("report x = [\"a\": random()]");
    let ended = sandbox.sim("run m.sim --precision x[a]=0.001 --runs 15 --json").exits(0);
    assert_eq!(ended.says("15 runs did not reach").json()["points"][0]["summary"]["x[a]"]["n"], 15);
    sandbox.sim("run m.sim --precision x[b]=0.1 --runs 15").exits(0).says("`x[b]`, which had no value in any run");
}
