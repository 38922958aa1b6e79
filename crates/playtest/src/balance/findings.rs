//! What the figures show, in plain words.

use super::cards::{CardStatistics, Outlier};
use super::words::{capitalised, counted, grouped, list, percent, points, rate};
use super::{Detail, Report};
use crate::Estimate;
use crate::estimate::deviations;
use crate::simulate::Edge;
use serde::Serialize;

/// A side's edge is a concern once it is this far above an even share.
const WORRYING_EDGE: f64 = 0.05;
/// The same for an edge in payoff, in its standard deviations. Five points of an even chance are as much.
const WORRYING_PAYOFF: f64 = 0.1;
const WORRYING_DRAWS: f64 = 0.10;
const WORRYING_CAPS: f64 = 0.01;
/// With fewer games than this, that a card went unused means little.
const ENOUGH_TO_MISS_A_CARD: u64 = 100;
/// The same, for a stronger bot not winning clearly.
const ENOUGH_TO_MISS_SKILL: u64 = 50;
/// A card is all but dead if it is used in under one in this many of the games that offer it.
const RARELY: u64 = 50;
const MOST_OUTLIERS: usize = 5;

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    /// A stable name for what it is about, such as `strong-card`.
    pub code: &'static str,
    pub tone: Tone,
    pub text: String,
    /// The ids of the cards or actions that it names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Concern,
    Good,
    Note,
}

impl Finding {
    pub(super) fn new(code: &'static str, tone: Tone, text: String) -> Self {
        Self { code, tone, text, ids: Vec::new() }
    }

    fn naming<'a>(self, ids: impl IntoIterator<Item = &'a String>) -> Self {
        Self { ids: ids.into_iter().cloned().collect(), ..self }
    }

    pub(super) fn interrupted(games: u64) -> Self {
        let text =
            format!("The run was stopped early. These are the results of the {} played.", counted(games, "game"));
        Self::new("interrupted", Tone::Note, text)
    }
}

/// The bots' fitness comes first, and then the concerns.
pub(super) fn of(report: &Report) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(report.interrupted.then(|| Finding::interrupted(report.statistics.games)));
    let mut verdicts = vec![seats(report)];
    verdicts.extend(sides(report));
    verdicts.extend(entrants(report));
    findings.extend(endings(report));
    if let Some(detail) = &report.detail {
        verdicts.extend(outliers(&detail.cards).into_iter().filter(|_| report.fitness.is_fit));
        verdicts.extend(unused(report, detail));
        findings.extend(lead(detail));
    }
    let toned =
        |verdict: Finding| if report.fitness.is_fit { verdict } else { Finding { tone: Tone::Note, ..verdict } };
    findings.splice(..0, verdicts.into_iter().map(toned));
    findings.extend(skill(report));
    findings.sort_by_key(|finding| finding.tone);
    [report.fitness.findings(), findings].concat()
}

fn differ(names: &[String]) -> bool {
    names.iter().any(|name| *name != names[0])
}

/// Of several counts of wins: the position of the greatest, its rate, the mean rate, and whether it is clearly above.
fn best_of(wins: &[u64], decided: u64) -> (usize, Estimate, f64, bool) {
    let best = (0..wins.len()).rev().max_by_key(|&at| wins[at]).unwrap_or(0);
    let even = wins.iter().sum::<u64>() as f64 / wins.len() as f64 / decided as f64;
    // Of two, the one's edge is the other's lack, which is one comparison.
    let z = deviations(if wins.len() == 2 { 1 } else { wins.len() });
    (best, Estimate::rate(wins[best], decided), even, Estimate::rate_within(wins[best], decided, z).low > even)
}

/// How clearly the best of some seats or decks is ahead.
struct Lead {
    /// "seat 0 wins 56.4% …", from the verb on.
    figures: String,
    best: usize,
    is_clear: bool,
    is_large: bool,
    /// Whether a large lead could hide in the interval.
    is_in_doubt: bool,
}

impl Lead {
    /// Payoffs decide where there are `edges`, and wins otherwise.
    fn of(wins: &[u64], decided: u64, edges: Option<&[Edge]>) -> Self {
        let (best, found, even, is_clear) = best_of(wins, decided);
        let edges = edges.into_iter().flatten().take(wins.len()).enumerate();
        let Some((best, Edge { mean, spread })) = edges.max_by(|a, b| a.1.mean.value.total_cmp(&b.1.mean.value)) else {
            let figures = format!("wins {} of decided games, where an even share is {}", rate(&found), percent(even));
            let (is_large, is_in_doubt) = (found.value - even > WORRYING_EDGE, found.high - even > 2.0 * WORRYING_EDGE);
            return Self { figures, best, is_clear, is_large, is_in_doubt };
        };
        let Estimate { value, low, high } = *mean;
        let figures = format!(
            "is paid {value:.2} ({low:.2} to {high:.2}) a game more than the mean, and wins {} of decided games",
            percent(Estimate::rate(wins[best], decided).value)
        );
        let worrying = WORRYING_PAYOFF * spread;
        Self { figures, best, is_clear: low > 0.0, is_large: value > worrying, is_in_doubt: high > 2.0 * worrying }
    }
}

fn seats(report: &Report) -> Finding {
    let (statistics, conditions) = (&report.statistics, &report.conditions);
    if report.sides == 1 {
        return Finding::new(
            "win-rate",
            Tone::Note,
            format!("The game is won {} of the time.", rate(&statistics.seats[0].win_rate)),
        );
    }
    if statistics.decided() == 0 {
        return Finding::new("no-winner", Tone::Concern, "No game had a winner.".into());
    }
    let noun = if statistics.teams.is_empty() { "seat" } else { "team" };
    let wins: Vec<u64> = statistics.seats[..report.sides].iter().map(|seat| seat.wins).collect();
    let lead = Lead::of(&wins, statistics.decided(), statistics.edges.as_ref().map(|edges| &edges.seats[..]));
    let figures = format!("{noun} {} {}", lead.best, lead.figures);
    let fixed = [
        ("bots", &conditions.bots, conditions.bots_rotate, "--rotate"),
        ("decks", &conditions.decks, conditions.decks_rotate, "--rotate-decks"),
    ];
    if let Some((what, .., flag)) = fixed.into_iter().find(|(_, names, rotates, _)| differ(names) && !rotates) {
        let text = format!(
            "{}. The {what} differ and keep their seats, so add {flag} to tell which matters.",
            capitalised(&figures)
        );
        return Finding::new("seats-confounded", Tone::Note, text);
    }
    match lead.is_clear {
        _ if !report.fitness.is_fit => Finding::new("seat-figures", Tone::Note, format!("{}.", capitalised(&figures))),
        true if lead.is_large => {
            Finding::new("seat-advantage", Tone::Concern, format!("The {noun}s are not even: {figures}."))
        }
        true => Finding::new("seat-edge", Tone::Note, format!("One {noun} has a slight edge: {figures}.")),
        false if lead.is_in_doubt => {
            Finding::new("seats-unclear", Tone::Note, format!("More games are needed to judge the {noun}s: {figures}."))
        }
        false => Finding::new("seats-even", Tone::Good, format!("No {noun} has a clear edge: at most, {figures}.")),
    }
}

/// Sides that form in play differ in size and in stakes, so no share is an even one for them.
fn sides(report: &Report) -> Option<Finding> {
    let sides = report.statistics.sides.iter();
    let shares = Vec::from_iter(sides.map(|side| format!("{} {}", side.name, rate(&side.win_rate))));
    let text = format!("Each side wins this share of the games in which it forms: {}.", shares.join("; "));
    (!shares.is_empty()).then(|| Finding::new("sides", Tone::Note, text))
}

/// Which of different bots, and of different decks, does best.
fn entrants(report: &Report) -> Vec<Finding> {
    let (statistics, conditions) = (&report.statistics, &report.conditions);
    let kinds =
        [("bot", &statistics.bots, conditions.bots_rotate), ("deck", &statistics.decks, conditions.decks_rotate)];
    let compared = kinds.into_iter().filter(|(_, entrants, rotates)| {
        *rotates
            && report.sides > 1
            && statistics.decided() > 0
            && entrants.iter().any(|one| one.name != entrants[0].name)
    });
    let finding = |(noun, entrants, _): (&str, &Vec<crate::EntrantStatistics>, bool)| {
        let wins: Vec<u64> = entrants.iter().map(|entrant| entrant.wins).collect();
        let edges = statistics.edges.as_ref().filter(|_| noun == "deck").map(|edges| &edges.decks[..]);
        let Lead { figures, best, is_clear, is_large, .. } = Lead::of(&wins, statistics.decided(), edges);
        let figures = format!("{} {figures}", entrants[best].name);
        let tone = if noun == "deck" && is_clear && is_large { Tone::Concern } else { Tone::Note };
        let text =
            if is_clear { format!("The {noun} {figures}.") } else { format!("No {noun} is clearly best: {figures}.") };
        Finding::new(if noun == "deck" { "decks" } else { "bots" }, tone, text)
    };
    compared.map(finding).collect()
}

fn endings(report: &Report) -> Vec<Finding> {
    let (length, noun) = (report.length.by_clock(), report.length.clock.noun());
    let spread = match (length.percentile_5, length.percentile_95) {
        (low, high) if low == high => String::new(),
        (low, high) => format!(", and nine in ten last from {} to {}", grouped(low), grouped(high)),
    };
    let text = format!("A typical game lasts {}{spread}.", counted(length.median, noun));
    let mut findings = vec![Finding::new("length", Tone::Note, text)];
    if report.statistics.capped > 0 {
        let tone = if report.capped_rate.value >= WORRYING_CAPS { Tone::Concern } else { Tone::Note };
        let text = format!("{} of games are cut off by a cap on their length.", rate(&report.capped_rate));
        findings.push(Finding::new("capped", tone, text));
    }
    if report.draw_rate.value >= WORRYING_DRAWS {
        findings.push(Finding::new("draws", Tone::Concern, format!("{} of games are drawn.", rate(&report.draw_rate))));
    }
    findings
}

fn outliers(cards: &[CardStatistics]) -> Vec<Finding> {
    let excess = |card: &CardStatistics| card.effect.unwrap_or_default().value;
    let mut findings = Vec::new();
    for (kind, code, verdict) in
        [(Outlier::Strong, "strong-card", "too strong"), (Outlier::Weak, "weak-card", "too weak")]
    {
        let mut found: Vec<_> = cards.iter().filter(|card| card.outlier == Some(kind)).collect();
        found.sort_by(|a, b| excess(b).abs().total_cmp(&excess(a).abs()));
        let rest = found.split_off(found.len().min(MOST_OUTLIERS));
        for card in found {
            let Estimate { value, low, high } = card.effect.unwrap_or_default();
            let text = format!(
                "{} is {verdict}: one copy, in the place of a typical card of about its cost, changes a player's chance of \
                 winning by {} points ({} to {}).",
                card.name,
                points(value),
                points(low),
                points(high),
            );
            findings.push(Finding::new(code, Tone::Concern, text).naming([&card.id]));
        }
        if !rest.is_empty() {
            let text = format!("These are {verdict} as well: {}.", list(rest.iter().map(|card| &card.name)));
            findings.push(Finding::new(code, Tone::Concern, text).naming(rest.iter().map(|card| &card.id)));
        }
    }
    let margins: Vec<f64> = (cards.iter().filter(|card| card.effect_trials > 0))
        .filter_map(|card| Some(card.effect?.margin().max(card.least_odd_effect)))
        .collect();
    if findings.is_empty() && !margins.is_empty() {
        let usual = margins.iter().sum::<f64>() / margins.len() as f64;
        let text = format!(
            "No card stands out from its peers, of {} tried. Effects under about {:.0} points would not show.",
            margins.len(),
            100.0 * usual
        );
        findings.push(Finding::new("cards-even", if usual < 0.15 { Tone::Good } else { Tone::Note }, text));
    }
    findings
}

fn unused(report: &Report, detail: &Detail) -> Vec<Finding> {
    let tone = if report.statistics.games >= ENOUGH_TO_MISS_A_CARD { Tone::Concern } else { Tone::Note };
    let mut findings = Vec::new();
    let mut add_cards = |code, tone, words: &str, is_meant: &dyn Fn(&CardStatistics) -> bool| {
        let cards: Vec<_> = detail.cards.iter().filter(|card| is_meant(card)).collect();
        let text = format!("{words}: {}.", list(cards.iter().map(|card| &card.name)));
        findings.extend(
            (!cards.is_empty()).then(|| Finding::new(code, tone, text).naming(cards.iter().map(|card| &card.id))),
        );
    };
    // In some games no action picks a card at all.
    let picks_cards = detail.cards.iter().any(|card| card.used > 0);
    let all_offers_known = detail.unlisted_decisions == 0;
    add_cards("unused-cards", tone, "Cards that were on offer, but never used", &|card| {
        card.is_for_players && card.used == 0 && card.offered > 0
    });
    let words = format!("Cards that were used in under {}% of the games that offered them", 100 / RARELY);
    add_cards("rare-cards", Tone::Note, &words, &|card| card.used > 0 && card.used * RARELY < card.offered);
    add_cards("unusable-cards", tone, "Cards that were seen, but that no move could ever use", &|card| {
        card.is_for_players && all_offers_known && card.used + card.offered == 0 && card.seen > 0 && !card.is_token
    });
    add_cards("unseen-cards", Tone::Note, "Cards that never came up", &|card| {
        picks_cards && card.seen + card.used + card.offered == 0 && !card.is_token
    });
    if picks_cards && findings.iter().all(|finding| finding.code == "unseen-cards") {
        findings.push(Finding::new("cards-used", Tone::Good, "Every card that a player could use was used.".into()));
    }
    for (code, words, was_offered) in
        [("unused-actions", "on offer, but never taken", true), ("unoffered-actions", "never possible", false)]
    {
        let actions = detail.actions.iter().filter(|action| action.taken == 0 && (action.offered > 0) == was_offered);
        let ids: Vec<&String> = actions.filter(|_| was_offered || all_offers_known).map(|action| &action.id).collect();
        let text = format!("Actions that were {words}: {}.", list(ids.iter().copied()));
        findings.extend(
            (!ids.is_empty())
                .then(|| Finding::new(code, if was_offered { tone } else { Tone::Note }, text).naming(ids)),
        );
    }
    findings
}

fn lead(detail: &Detail) -> Option<Finding> {
    let lead = detail.lead.as_ref()?;
    let comebacks = lead
        .comebacks
        .map(|comebacks| format!(" The leader at halfway goes on to lose {} of the time.", rate(&comebacks)));
    let text =
        format!("The lead changes hands {:.1} times a game.{}", lead.changes.mean.value, comebacks.unwrap_or_default());
    Some(Finding::new("lead", Tone::Note, text))
}

fn skill(report: &Report) -> Option<Finding> {
    let against_random = report.skill.iter().filter(|matchup| matchup.weaker == "random");
    let best = against_random.max_by(|a, b| a.stronger_win_rate.value.total_cmp(&b.stronger_win_rate.value))?;
    let (found, stronger) = (&best.stronger_win_rate, &best.stronger);
    let (figures, is_clear) = if report.sides == 1 {
        let figures = format!("{stronger} wins {} of games, and random {}", rate(found), rate(&best.weaker_win_rate));
        (figures, found.low > best.weaker_win_rate.high)
    } else {
        let even = 1.0 / report.sides as f64;
        let figures = format!(
            "against random, {stronger} wins {} of decided games, where an even share is {}",
            rate(found),
            percent(even)
        );
        (figures, found.low > even && found.low > best.weaker_win_rate.value)
    };
    Some(match is_clear {
        true => Finding::new("skill", Tone::Good, format!("Skill matters: {figures}.")),
        false if best.games < ENOUGH_TO_MISS_SKILL => Finding::new(
            "skill-unmeasured",
            Tone::Note,
            format!("More --skill-games are needed to judge skill: {figures}."),
        ),
        false => Finding::new("skill-unclear", Tone::Note, format!("Skill makes no clear difference: {figures}.")),
    })
}
