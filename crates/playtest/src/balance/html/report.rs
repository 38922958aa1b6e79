//! The page of `simulate`.

use super::charts::{Chart, Line, interval};
use super::{page, table};
use crate::balance::cards::CardStatistics;
use crate::balance::words::{capitalised, counted, grouped, percent, percent_range, points};
use crate::balance::{Detail, Report};
use crate::{Estimate, win_rows};
use maud::{Markup, html};

pub fn report(report: &Report) -> String {
    let conditions = html! {
        p { (counted(report.statistics.games, "game")) ", played by " b { (report.conditions.players_in_words()) } "." }
        p.faint { (report.conditions.settings_in_words()) }
    };
    let body = html! {
        (wins(report))
        (course(report))
        (measures(report))
        @if let Some(detail) = &report.detail {
            (cards(report, detail))
            (actions(detail))
            (trackers(report, detail))
            (lead(detail))
        }
        (skill(report))
    };
    page(&format!("{}: balance report", report.conditions.game), conditions, &report.findings, body)
}

fn rate_cells(rate: &Estimate, mark: Option<f64>) -> Markup {
    html! { td { (percent(rate.value)) } td.faint { (percent_range(rate)) } td.plot { (interval(rate, (0.0, 1.0), mark, false)) } }
}

fn wins(report: &Report) -> Markup {
    let rows = win_rows(&report.statistics);
    let seats = &report.statistics.seats;
    let even =
        (report.sides > 1).then(|| seats.iter().map(|seat| seat.win_rate.value).sum::<f64>() / seats.len() as f64);
    let others = [
        ("Draws", report.statistics.draws, &report.draw_rate),
        ("Capped", report.statistics.capped, &report.capped_rate),
    ];
    html! {
        h2 { "Who wins" }
        @if even.is_some() { p.faint { "Shares of all games. The dashed line is an even share." } }
        (table(&["", "Games", "Share", "95% interval", "0% to 100%", "Mean payoff"], html! {
            @for row in rows {
                tr { th { (capitalised(&row.label)) } td { (grouped(row.wins)) } (rate_cells(&row.win_rate, even)) td { (format!("{:.3}", row.mean_payoff)) } }
            }
            @for (label, games, rate) in others { tr { th { (label) } td { (grouped(games)) } (rate_cells(rate, None)) td {} } }
        }))
    }
}

fn course(report: &Report) -> Markup {
    let (length, unit) = (report.length.by_clock(), format!("{}s", report.length.clock.noun()));
    let title = format!("Length: {:.1} {unit} on average, from {} to {}", length.mean.value, length.min, length.max);
    html! {
        h2 { "How games go" }
        .charts {
            (Chart { title: &title, x_title: &unit, is_rate: true, x_labels: Vec::new() }.histogram(length))
            @if let Some(detail) = &report.detail {
                @let title = format!("Choices: {:.1} at a decision on average", detail.choices.mean.value);
                (Chart { title: &title, x_title: "options at a decision", is_rate: true, x_labels: Vec::new() }.histogram(&detail.choices))
            }
        }
        (table(&["Ended by", "Games", "Share", "95% interval", "0% to 100%"], html! {
            @for ending in &report.endings { tr { th { (ending.reason) } td { (grouped(ending.games)) } (rate_cells(&ending.share, None)) } }
        }))
    }
}

fn measures(report: &Report) -> Markup {
    html! {
        @for measure in &report.measures {
            @let ends = || measure.groups.iter().flat_map(|group| [group.value.low, group.value.high]);
            @let range = if measure.is_rate { (0.0, 1.0) } else { (ends().fold(0.0, f64::min), ends().fold(0.0, f64::max)) };
            @let most = measure.groups.iter().map(|group| group.seats).max().unwrap_or(1) as f64;
            @let written = |value: f64| if measure.is_rate { percent(value) } else { format!("{value:.2}") };
            h2 { (capitalised(&measure.name)) }
            (table(&["", "Players", "", "Value", "95% interval", &format!("{} to {}", written(range.0), written(range.1))], html! {
                @for group in &measure.groups {
                    tr {
                        th { (group.name) } td { (grouped(group.seats)) }
                        td.plot { (interval(&Estimate { value: group.seats as f64, low: 0.0, high: group.seats as f64 }, (0.0, most), None, true)) }
                        td { (written(group.value.value)) } td.faint { (written(group.value.low)) " to " (written(group.value.high)) }
                        td.plot { (interval(&group.value, range, None, false)) }
                    }
                }
            }))
        }
    }
}

fn cards(report: &Report, detail: &Detail) -> Markup {
    let mut cards: Vec<&CardStatistics> = detail.cards.iter().filter(|card| card.seen + card.offered > 0).collect();
    let effect = |card: &CardStatistics| card.effect.filter(|_| card.effect_trials > 0);
    let order = |card: &CardStatistics| effect(card).map_or(f64::NEG_INFINITY, |effect| effect.value);
    cards.sort_by(|a, b| order(b).total_cmp(&order(a)));
    let reach =
        cards.iter().filter_map(|card| effect(card)).map(|found| found.high.max(-found.low)).fold(0.1, f64::max);
    let reach = (reach * 10.0).ceil() / 10.0;
    let share = |games: u64| format!("{:.0}%", 100.0 * games as f64 / report.statistics.games as f64);
    let rate = |rate: &Option<Estimate>| {
        html! {
            td { @if let Some(rate) = rate { (percent(rate.value)) " " span.faint { (format!("{:.0}–{:.0}", 100.0 * rate.low, 100.0 * rate.high)) } } }
        }
    };
    let (has_costs, has_buying) = (cards.iter().any(|card| card.cost != 0), cards.iter().any(|card| card.bought > 0));
    let range = format!("{:.0} to +{:.0} points", -100.0 * reach, 100.0 * reach);
    let headings = ["Card", "Cost", "Seen", "Bought", "Played", "Wins with", "Wins without", "Effect", &range];
    let headings: Vec<_> = headings
        .into_iter()
        .filter(|&name| (has_costs || name != "Cost") && (has_buying || name != "Bought"))
        .collect();
    html! {
        @if !cards.is_empty() {
            h2 { "Cards" }
            p.faint {
                "Seen, bought and played are shares of games. Wins with and without a card only show what goes with it. "
                b { "Its effect is what it causes:" }
                " the change in a player's chance of winning when chance gives them one copy in the place of a typical "
                "card of about its cost. The intervals are widened for the many comparisons."
            }
            (table(&headings, html! {
                @for card in cards {
                    tr.marked[card.outlier.is_some()] {
                        th {
                            (card.name) @if !card.decks.is_empty() { " " span.faint { "in " (card.decks.join(", ")) } }
                            @if let Some(text) = &card.text { .rules { (text) } }
                        }
                        @if has_costs { td { (card.cost) } }
                        td { (share(card.seen)) }
                        @if has_buying { td { (share(card.bought)) } }
                        td { (share(card.played)) }
                        (rate(&card.win_rate_with)) (rate(&card.win_rate_without))
                        @if let Some(found) = &effect(card) {
                            td { (points(found.value)) " " span.faint { (format!("± {:.1}", 100.0 * found.margin())) } }
                            td.plot { (interval(found, (-reach, reach), Some(0.0), card.outlier.is_some())) }
                        } @else { td {} td.faint { "no player gets it" } }
                    }
                }
            }))
        }
    }
}

fn actions(detail: &Detail) -> Markup {
    html! {
        h2 { "Actions" }
        (table(&["Action", "Decisions that offered it", "Taken", "Taken when offered"], html! {
            @for action in &detail.actions {
                tr.marked[action.taken == 0] {
                    th { (action.id) @if let Some(question) = &action.question { " " span.faint { "in an effect: " (question) } } } td { (grouped(action.offered)) } td { (grouped(action.taken)) }
                    td { @if action.offered > 0 { (percent(action.taken as f64 / action.offered as f64)) } }
                }
            }
        }))
    }
}

fn trackers(report: &Report, detail: &Detail) -> Markup {
    let unit = report.length.clock.noun();
    html! {
        @if !detail.trackers.is_empty() {
            h2 { "Trackers over time" }
            p.faint { "Means over the games that lasted so long, as each " (unit) " begins. A resource is shown at its highest in the " (unit) "." }
            .charts {
                @for tracker in &detail.trackers {
                    @let lines = tracker.lines.iter().map(|line| Line {
                        name: line.holder.clone(),
                        points: (1..).zip(&line.means).map(|(at, &mean)| (f64::from(at), Estimate::around(mean, 0.0))).collect(),
                    });
                    (Chart { title: &tracker.name, x_title: unit, is_rate: false, x_labels: Vec::new() }.lines(&lines.collect::<Vec<_>>()))
                }
            }
        }
    }
}

fn lead(detail: &Detail) -> Markup {
    let Some(lead) = &detail.lead else { return html! {} };
    let points: Vec<_> =
        (1..).zip(&lead.leader_wins).filter_map(|(tenth, rate)| Some((f64::from(tenth), (*rate)?))).collect();
    let x_labels = points.iter().map(|&(tenth, _)| (tenth, format!("{tenth}0%"))).collect();
    html! {
        h2 { "The lead" }
        p.faint { "The leader is the side nearest to winning by the numbers in the game's own endings, such as life or score." }
        .charts {
            (Chart { title: "Lead changes in a game", x_title: "changes", is_rate: true, x_labels: Vec::new() }.histogram(&lead.changes))
            (Chart { title: "How often the leader goes on to win", x_title: "share of the game played", is_rate: true, x_labels }
                .lines(&[Line { name: "leader".into(), points }]))
        }
    }
}

fn skill(report: &Report) -> Markup {
    let even = |weaker: &Estimate| if report.sides > 1 { 1.0 / report.sides as f64 } else { weaker.value };
    html! {
        @if !report.skill.is_empty() {
            h2 { "How much skill matters" }
            p.faint {
                @if report.sides > 1 { "The first bot plays one side, from each seat in turn, and the second plays the rest. Shares are of decided games, and the dashed line is an even one." }
                @else { "Each bot plays the same games alone. The dashed line is the second bot's share." }
            }
            (table(&["Match", "Games", "The first wins", "95% interval", "0% to 100%", "Mean payoffs"], html! {
                @for matchup in &report.skill {
                    tr {
                        th { (matchup.stronger) " against " (matchup.weaker) }
                        td { (grouped(matchup.games)) }
                        (rate_cells(&matchup.stronger_win_rate, Some(even(&matchup.weaker_win_rate))))
                        td { (format!("{:.2} and {:.2}", matchup.stronger_mean_payoff, matchup.weaker_mean_payoff)) }
                    }
                }
            }))
        }
    }
}
