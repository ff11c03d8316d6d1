//! What report.html says. .ci/report-test looks at it in a browser.

use crate::sandbox::Sandbox;

/// The page's section with this id; empty if it has none.
fn section<'p>(page: &'p str, id: &str) -> &'p str {
    page.split("<section ").find(|part| part.starts_with(&format!("id=\"{id}\""))).unwrap_or_default()
}

fn page(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.sim(&format!("run m.sim --out out --force {flags}")).exits(0);
    sandbox.read("out/report.html")
}

#[test]
fn only_an_opening_comment_that_stands_apart_describes_the_model() {
    for (model, about) in [
        ("\r\n# A bank.\r\n# In minutes.\r\n\r\nreport a = 1\r\n", "A bank. In minutes."),
        ("# About a.\nreport a = 1\n", ""),
    ] {
        assert!(page(&Sandbox::with_model(model), "").contains(&format!("<p class=\"about\">{about}</p>")), "{model}");
    }
}

#[test]
fn scenarios_name_the_lines_of_a_sweep_and_are_listed_once() {
    let sandbox = Sandbox::with_model("param staff = 1\nparam load = 1\nreport cost = staff * load\n");
    sandbox.write("s.csv", "name,staff\nToday,1\nLarger,2\n");
    assert_eq!(section(&page(&sandbox, "--scenarios s.csv"), "sweeps"), "");

    let crossed = page(&sandbox, "--scenarios s.csv --sweep load=1,2");
    let sweeps = section(&crossed, "sweeps");
    assert!(
        sweeps.contains("Against load") && !sweeps.contains("staff") && sweeps.contains(">Larger</li>"),
        "{sweeps}"
    );
    let listed = "<tbody><tr><th>Today</th><td>staff=1</td></tr><tr><th>Larger</th><td>staff=2</td></tr></tbody>";
    assert!(section(&crossed, "params").contains(listed));
}

#[test]
fn tallies_in_lists_and_maps_have_histograms() {
    let model = "let by_name = [\"<a>\": tally()]\nlet few = [tally(), tally()]\nlet many = [tally() for i in 0..25]\n\
                 by_name[\"<a>\"].add(1)\nfew[1].add(2)\nmany[0].add(3)\n";
    let page = page(&Sandbox::with_model(model), "--runs 2");
    let titles: Vec<_> = section(&page, "tallies").split("<b>").skip(1).filter_map(|it| it.split('<').next()).collect();
    assert_eq!(titles, ["by_name[&lt;a&gt;]", "few[1]"]);
}

#[test]
fn frames_are_labelled_with_their_times() {
    let model = "let view = display(\"view\", 1, 0.01)\nevery 2.5 until 5 { view.snapshot() }\n";
    let page = page(&Sandbox::with_model(model), "");
    assert!(page.contains("alt=\"Time 2.5 (frame 1 of 2)\"") && page.contains("<output>Time 5 (frame 2 of 2)<"));
}
