//! Plots as inline SVG.
//!
//! Ticks are placed in percentages and only the marks are stretched, so text keeps its size on any screen.

mod axis;
mod histogram;
mod marks;

use super::markup::text;
pub use axis::Axis;
pub use histogram::histogram;

/// The colours of page.css, and so the most series in a plot.
pub const COLOURS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    pub x: f64,
    pub y: f64,
    /// The 95% interval of `y`.
    pub interval: Option<(f64, f64)>,
    /// The least and greatest of the values behind `y`.
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    /// `None` is a gap in the line.
    pub samples: Vec<Option<Sample>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Lines, with bands for intervals and ranges.
    Lines,
    Dots,
    /// Lines through dots, with whiskers for intervals, against a param.
    Estimates,
    /// Bars of this width that start at each `x`; their outlines when there are several series.
    Bars(f64),
}

pub struct Plot {
    pub title: String,
    pub subtitle: String,
    pub x_name: String,
    pub style: Style,
    pub series: Vec<Series>,
}

impl Plot {
    fn axes(&self) -> (Axis, Axis) {
        let samples = || self.series.iter().flat_map(|series| series.samples.iter().flatten());
        let xs = samples().map(|sample| sample.x);
        let ys = samples().flat_map(|sample| {
            let bands = sample.interval.into_iter().chain(sample.range);
            bands.flat_map(|(low, high)| [low, high]).chain([sample.y])
        });
        match self.style {
            Style::Lines | Style::Dots => (Axis::across(xs), Axis::upright(ys)),
            Style::Estimates => (Axis::swept(xs), Axis::upright(ys)),
            Style::Bars(width) => (Axis::across(xs.flat_map(|x| [x, x + width])), Axis::upright(ys.chain([0.0]))),
        }
    }

    pub fn html(&self) -> String {
        let (x, y) = self.axes();
        let mut frame = String::new();
        for (value, label) in &y.ticks {
            let at = 100.0 * (1.0 - y.share(*value));
            let class = if *value == 0.0 { "rule" } else { "grid" };
            frame += &format!(r#"<line class="{class}" x2="100%" y1="{at:.2}%" y2="{at:.2}%"/>"#);
            frame += &format!(r#"<text class="y" x="-8" y="{at:.2}%" dy=".35em">{label}</text>"#);
        }
        for (value, label) in &x.ticks {
            let at = 100.0 * x.share(*value);
            frame +=
                &format!(r#"<svg x="{at:.2}%" y="100%"><line class="rule" y2="5"/><text y="19">{label}</text></svg>"#);
        }
        let (title, subtitle, x_name) = (text(&self.title), text(&self.subtitle), text(&self.x_name));
        let scale = if x.is_logarithmic() { " (logarithmic)" } else { "" };
        let margin = y.ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0);
        let (marks, legend) = (marks::draw(self, &x, &y), self.legend());
        format!(
            "<figure class=\"plot\"><figcaption><b>{title}</b> <span>{subtitle}</span></figcaption>\
             <div style=\"--label:{margin}ch\"><svg role=\"img\" aria-label=\"{title} against {x_name}\">{frame}{marks}</svg>\
             <p>{x_name}{scale}</p></div>{legend}</figure>\n"
        )
    }

    fn legend(&self) -> String {
        if self.series.len() < 2 {
            return String::new();
        }
        let key =
            if self.style == Style::Dots { r#"class="dot" d="M11 5h.01""# } else { r#"class="line" d="M1 5h20""# };
        let entry = |(colour, series): (usize, &Series)| {
            format!(r#"<li><svg class="c{colour}"><path {key}/></svg>{}</li>"#, text(&series.name))
        };
        format!("<ul class=\"legend\">{}</ul>", self.series.iter().enumerate().map(entry).collect::<String>())
    }
}

/// Lays plots out side by side.
pub fn gallery(figures: &str) -> String {
    format!("<div class=\"gallery\">{figures}</div>")
}
