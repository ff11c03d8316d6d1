use super::BAKERY;
use crate::sandbox::Sandbox;

const GARAGE: &str = "\
fn price(grade: Int) -> Int { return [10, 20][grade] }
agent Car(grade: Int) {
    event fill() { record fills(price = price(grade)) }
}
for grade in 0..3 {
    let car = spawn Car(grade)
    at 1 { schedule car.fill() after grade + 0.5 }
}
report cars = Car.count
";

#[test]
fn an_error_gives_the_place_calls_time_agent_event_and_origin() {
    let ended = Sandbox::with_model(GARAGE).sim("run m.sim").exits(1);
    let ended = ended.says("index 2 is out of range").says("m.sim:1:38").says("return [10, 20][grade]");
    let ended = ended.says("in price, called from m.sim:3");
    assert_eq!(ended.says("at time 3.5, in Car[2].fill(), scheduled at time 1 by m.sim:7").out, "");
}

#[test]
fn what_was_recorded_before_an_error_is_written() {
    let sandbox = Sandbox::with_model(GARAGE);
    let json = sandbox.sim("run m.sim --out o --json").exits(1).json();
    assert_eq!(sandbox.read("o/fills.csv"), "run,time,price\n0,1.5,10\n0,2.5,20\n");
    let run = &json["points"][0]["runs"][0];
    assert!(run["error"].as_str().unwrap().starts_with("m.sim:1:38: index 2") && run.get("reports").is_none());
    assert!(sandbox.read("o/runs.csv").contains("index 2"));
}

#[test]
fn a_rejected_model_runs_and_writes_nothing() {
    let sandbox = Sandbox::with_model("print(1)\nprint(1 + true)");
    assert_eq!(sandbox.sim("run m.sim --out o").exits(2).says("m.sim:2:").out, "");
    assert!(!sandbox.path("o").exists());
}

#[test]
fn max_events_allows_exactly_that_many_and_names_the_busiest() {
    let sandbox = Sandbox::with_model(BAKERY);
    sandbox.sim("run m.sim --max-events 3").exits(0);
    sandbox.sim("run m.sim --max-events 2").exits(1).says("--max-events 2 at time 2").says("fired most: sell (2)");
}

#[test]
fn a_folder_that_cannot_be_made_is_reported_before_the_run() {
    let sandbox = Sandbox::with_model(BAKERY);
    assert_eq!(sandbox.sim("run m.sim --out m.sim").exits(1).says("it is a file").out, "");
    assert_eq!(sandbox.sim("run m.sim --out m.sim/o").exits(1).says("cannot write the results to m.sim/o").out, "");
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_finds_no_room_is_an_error() {
    let (sandbox, full) = (Sandbox::with_model(BAKERY), std::fs::File::create("/dev/full").unwrap());
    let ended = crate::sandbox::Ended::from(sandbox.command("run m.sim").stdout(full).output().unwrap());
    ended.exits(1).says("cannot write the output: no space left");
}
