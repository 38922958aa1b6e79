//! How much skill matters: matches between stronger and weaker bots.

use crate::simulate::simulate_if_played;
use crate::{Batch, Bot, Budget, Control, Error, Estimate, Series};
use serde::Serialize;

const SEARCH: Bot = Bot::Ismcts(Budget::Iterations(100));
/// Each stronger bot, with a weaker.
const MATCHES: [(Bot, Bot); 3] = [(Bot::Greedy, Bot::Random), (SEARCH, Bot::Random), (SEARCH, Bot::Greedy)];

/// One side played by a stronger bot, from each seat in turn, and every other side by a weaker. In a game with only
/// one side, each bot plays the same games alone.
#[derive(Debug, Clone, Serialize)]
pub struct Matchup {
    pub stronger: String,
    pub weaker: String,
    pub games: u64,
    /// Of decided games; with only one side, of all.
    pub stronger_win_rate: Estimate,
    /// The same for one of the weaker bot's sides.
    pub weaker_win_rate: Estimate,
    pub stronger_mean_payoff: f64,
    pub weaker_mean_payoff: f64,
}

pub(super) fn matches(series: &Series<'_>, batch: &Batch, control: Control<'_>) -> Result<Vec<Matchup>, Error> {
    let (players, sides) = (series.program.players, series.program.sides);
    let mut series = series.clone();
    series.decks.rotates = true;
    let mut play = |bots: Vec<Bot>| {
        series.lineup = series.lineup.with_bots(bots).rotating(true);
        match simulate_if_played(&series, batch, control) {
            // The bots that were asked for could play, so this costs only the match.
            Err(Error::Faults(faults)) if faults.iter().all(|fault| fault.code == "too-costly") => Ok(None),
            played => played,
        }
    };
    let mut matchups = Vec::new();
    for (stronger, weaker) in MATCHES.into_iter().filter(|_| batch.games > 0) {
        let results = if sides == 1 {
            let alone = play(vec![stronger.clone()])?.zip(play(vec![weaker.clone()])?);
            alone.map(|(a, b)| (a.games, [a, b].map(|mut alone| (alone.games, alone.bots.swap_remove(0)))))
        } else {
            // Teams of unequal size would be split by moving round the seats, so there the bots go by side.
            let seats = if players.is_multiple_of(sides) { players } else { sides };
            let bots = (0..seats).map(|seat| if seat % sides == 0 { stronger.clone() } else { weaker.clone() });
            play(bots.collect())?
                .map(|mixed| (mixed.games, [0, 1].map(|bot| (mixed.decided(), mixed.bots[bot].clone()))))
        };
        let Some((games, [(strong_games, strong), (weak_games, weak)])) = results else { break };
        matchups.push(Matchup {
            games,
            stronger_win_rate: Estimate::rate(strong.wins, strong_games),
            weaker_win_rate: Estimate::rate(weak.wins, weak_games),
            stronger_mean_payoff: strong.mean_payoff,
            weaker_mean_payoff: weak.mean_payoff,
            stronger: strong.name,
            weaker: weak.name,
        });
    }
    Ok(matchups)
}
