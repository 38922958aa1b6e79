//! Charts, as inline SVG.

use crate::Estimate;
use crate::balance::progress::Distribution;
use maud::{Markup, html};

const WIDTH: f64 = 470.0;
const HEIGHT: f64 = 210.0;
/// The plot's edges, inside the labels.
const LEFT: f64 = 56.0;
const RIGHT: f64 = WIDTH - 14.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 40.0;
const COLOURS: usize = 8;
const MOST_BARS: u64 = 45;
const INTERVAL_WIDTH: f64 = 240.0;

/// Maps values to positions.
#[derive(Clone, Copy)]
struct Scale {
    from: (f64, f64),
    to: (f64, f64),
}

impl Scale {
    fn at(&self, value: f64) -> f64 {
        let share = (value - self.from.0) / (self.from.1 - self.from.0).max(f64::MIN_POSITIVE);
        ((self.to.0 + share.clamp(0.0, 1.0) * (self.to.1 - self.to.0)) * 10.0).round() / 10.0
    }
}

/// About five round numbers that span a range, no closer than `least_step`.
fn ticks(low: f64, high: f64, least_step: f64) -> Vec<f64> {
    let rough = ((high - low) / 5.0).max(least_step);
    let magnitude = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|times| times * magnitude >= rough * 0.999).unwrap_or(10.0) * magnitude;
    let (first, last) = ((low / step + 1e-9).floor() as i64, (high / step - 1e-9).ceil() as i64);
    (first..=last.max(first + 1)).map(|count| count as f64 * step).collect()
}

fn number(value: f64) -> String {
    match value.abs() {
        1e6.. => format!("{}M", number(value / 1e6)),
        1e5.. => format!("{}k", number(value / 1e3)),
        _ => format!("{}", (value * 1e3).round() / 1e3 + 0.0),
    }
}

fn colour(series: usize) -> String {
    format!("c{}", series % COLOURS)
}

/// An estimate as a dot on a line, for a cell of a table, with a dashed mark to compare it with.
pub fn interval(estimate: &Estimate, range: (f64, f64), mark: Option<f64>, is_marked: bool) -> Markup {
    let x = Scale { from: range, to: (5.0, INTERVAL_WIDTH - 5.0) };
    html! {
        svg width=(INTERVAL_WIDTH) height="18" aria-hidden="true" class=(colour(usize::from(is_marked))) {
            line.grid x1=(x.to.0) x2=(x.to.1) y1="9" y2="9" {}
            @if let Some(mark) = mark { line.mark x1=(x.at(mark)) x2=(x.at(mark)) y1="0" y2="18" {} }
            line.line x1=(x.at(estimate.low)) x2=(x.at(estimate.high)) y1="9" y2="9" {}
            circle.fill cx=(x.at(estimate.value)) cy="9" r="3.5" {}
        }
    }
}

/// A line of a chart. A point whose interval has a width gets a bar for it.
pub struct Line {
    pub name: String,
    pub points: Vec<(f64, Estimate)>,
}

pub struct Chart<'a> {
    pub title: &'a str,
    pub x_title: &'a str,
    /// Whether the values are rates, to be shown as percentages.
    pub is_rate: bool,
    /// The words for some positions along the bottom. If there are none, round numbers are used.
    pub x_labels: Vec<(f64, String)>,
}

impl Chart<'_> {
    fn frame(
        &self,
        x_range: (f64, f64),
        y_range: (f64, f64),
        legend: Markup,
        plot: impl Fn(Scale, Scale) -> Markup,
    ) -> Markup {
        let y_ticks = ticks(y_range.0, y_range.1, if self.is_rate { 0.001 } else { 0.01 });
        let y = Scale { from: (y_ticks[0], y_ticks[y_ticks.len() - 1]), to: (BOTTOM, TOP) };
        let x = Scale { from: x_range, to: (LEFT, RIGHT) };
        let round = ticks(x_range.0, x_range.1, 1.0).into_iter().filter(|at| (x_range.0..=x_range.1).contains(at));
        let x_labels: Vec<_> = match self.x_labels.len() {
            0 => round.map(|at| (at, number(at))).collect(),
            count => self.x_labels.iter().step_by(count.div_ceil(10)).cloned().collect(),
        };
        html! {
            figure {
                figcaption { (self.title) }
                svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label=(self.title) {
                    @for &tick in &y_ticks {
                        line.grid x1=(LEFT) x2=(RIGHT) y1=(y.at(tick)) y2=(y.at(tick)) {}
                        text x=(LEFT - 7.0) y=(y.at(tick) + 4.0) text-anchor="end" {
                            @if self.is_rate { (number(100.0 * tick)) "%" } @else { (number(tick)) }
                        }
                    }
                    @for (at, label) in x_labels { text x=(x.at(at)) y=(BOTTOM + 16.0) text-anchor="middle" { (label) } }
                    text x=((LEFT + RIGHT) / 2.0) y=(HEIGHT - 6.0) text-anchor="middle" { (self.x_title) }
                    (plot(x, y))
                }
                (legend)
            }
        }
    }

    pub fn lines(&self, lines: &[Line]) -> Markup {
        let points = || lines.iter().flat_map(|line| &line.points);
        if points().next().is_none() {
            return html! {};
        }
        let span = |of: fn(f64, Estimate) -> (f64, f64)| {
            points()
                .map(|&(at, found)| of(at, found))
                .fold((f64::INFINITY, f64::NEG_INFINITY), |all, one| (all.0.min(one.0), all.1.max(one.1)))
        };
        let (first, last) = span(|at, _| (at, at));
        let margin = if first == last {
            1.0
        } else if self.x_labels.is_empty() {
            0.0
        } else {
            (last - first) / 20.0
        };
        let legend = html! {
            @if lines.len() > 1 {
                .legend { @for (at, line) in lines.iter().enumerate() { span { i class=(colour(at)) {} (line.name) } } }
            }
        };
        self.frame((first - margin, last + margin), span(|_, found| (found.low, found.high)), legend, |x, y| html! {
            @for (at, line) in lines.iter().enumerate() {
                g class=(colour(at)) {
                    title { (line.name) }
                    @let path = line.points.iter().map(|(at, found)| format!("{},{} ", x.at(*at), y.at(found.value)));
                    polyline.line points=(path.collect::<String>()) {}
                    @for (at, found) in line.points.iter().filter(|(_, found)| found.low < found.high || line.points.len() < 15) {
                        line.line opacity="0.55" x1=(x.at(*at)) x2=(x.at(*at)) y1=(y.at(found.low)) y2=(y.at(found.high)) {}
                        circle.fill cx=(x.at(*at)) cy=(y.at(found.value)) r="3" {}
                    }
                }
            }
        })
    }

    /// Each bar is the share of one value, or of a run of them.
    pub fn histogram(&self, distribution: &Distribution) -> Markup {
        let Distribution { min, max, counts, .. } = distribution;
        let (run, total) = ((max - min) / MOST_BARS + 1, counts.iter().map(|(_, times)| times).sum::<u64>().max(1));
        let mut shares = vec![0.0; ((max - min) / run + 1) as usize];
        counts.iter().for_each(|(value, times)| shares[((value - min) / run) as usize] += *times as f64 / total as f64);
        let edge = |bar: usize| (min + bar as u64 * run) as f64 - 0.5;
        // A few bars would be as wide as the chart.
        let spare = (8.0 - shares.len() as f64).max(0.0);
        let start = (edge(0) - spare / 2.0).max(-0.5);
        let x_range = (start, start + spare + edge(shares.len()) - edge(0));
        self.frame(x_range, (0.0, shares.iter().copied().fold(0.0, f64::max)), html! {}, |x, y| html! {
            @for (bar, &share) in shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
                @let (left, top, first) = (x.at(edge(bar)), y.at(share).min(BOTTOM - 1.0), min + bar as u64 * run);
                rect.fill.c0 x=(left) y=(top) width=(number(x.at(edge(bar + 1)) - left - 1.0)) height=(number(BOTTOM - top)) {
                    title { (first) @if run > 1 { " to " (first + run - 1) } ": " (crate::balance::words::percent(share)) }
                }
            }
        })
    }
}
