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
