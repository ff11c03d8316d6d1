//! The warnings that only a run can give.

use crate::sandbox::Sandbox;

#[test]
fn a_clock_that_stands_still_is_reported_once_with_the_next_event() {
    let model = "event spin() { schedule spin() after 0 }\nschedule spin() at 3\nties in order\nrun until 9";
    let ended = Sandbox::with_model(model).sim("run m.sim --max-events 2200000").exits(1);
    let ended = ended.says("the next is spin(), scheduled by m.sim:1");
    assert_eq!(ended.err.matches("the clock has stood still at time 3").count(), 1, "{}", ended.err);
}
