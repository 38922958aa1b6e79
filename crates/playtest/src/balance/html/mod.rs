//! Results as one page, with no script and nothing fetched. `maud` escapes all that a game's author wrote.

mod changes;
mod charts;
mod report;
mod searches;

pub(super) use changes::{comparison, sweep};
pub(super) use report::report;
pub(super) use searches::{metagame, tuning};

use super::{Finding, Tone};
use maud::{DOCTYPE, Markup, PreEscaped, html};

fn page(title: &str, conditions: Markup, findings: &[Finding], body: Markup) -> String {
    let label = |tone| match tone {
        Tone::Concern => ("concern", "Concern"),
        Tone::Good => ("good", "Good"),
        Tone::Note => ("note", "Note"),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (title) }
                (conditions)
                h2 { "Findings" }
                ul.findings {
                    @for finding in findings {
                        li class=(label(finding.tone).0) { b { (label(finding.tone).1) } " " span { (finding.text) } }
                    }
                }
                p.faint { "Results depend on the bots, and people may play otherwise. Ranges are 95% intervals." }
                (body)
            }
        }
    };
    page.into_string()
}

fn table(headings: &[&str], rows: Markup) -> Markup {
    html! { .scroll { table { thead { tr { @for heading in headings { th scope="col" { (heading) } } } } tbody { (rows) } } } }
}
