use crate::{Error, Game, Setup, Simulation};
use cardwright_playtest::balance::{self, Axis, Finding, GameRow, Results, Sweep, Wishes};
use cardwright_playtest::{Control, Sharing};

/// What a report or an experiment found, in each form that the command of the same name gives.
///
/// ```no_run
/// use cardwright::{Game, Setup, Simulation};
///
/// let simulation = Simulation::new(200).bots(["learned"]);
/// let study = Game::builtin("kuhn_poker")?.report(&Setup::new(), &simulation)?;
/// study.findings.iter().for_each(|finding| println!("{finding}"));
/// # Ok::<(), cardwright::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Study {
    /// What it shows, in plain words.
    pub findings: Vec<String>,
    /// The text of `--json`.
    pub json: String,
    /// The page of `--report`.
    pub html: String,
    /// The bytes of `--csv`.
    pub csv: Vec<u8>,
    /// A line of JSON for each game, if the [simulation](Simulation::rows) keeps them.
    pub rows: Vec<u8>,
    /// The games that came from the simulation's [checkpoint](Simulation::checkpoint).
    pub resumed_games: u64,
    /// The game with the changes that tuning found.
    pub tuned: Option<Game>,
}

/// What [`Game::tune`] may change, and what it aims for besides even seats, decks and cards.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Goals {
    axes: Vec<String>,
    wishes: Wishes,
}

impl Goals {
    /// Any number may change.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets only this change, and whatever else is named so: "hand_size=4..7" or "bolt.cost=1,2,3".
    pub fn vary(mut self, axis: &str) -> Self {
        self.axes.push(axis.to_owned());
        self
    }

    /// Aims for a mean length, in the unit of a report's `clock`.
    pub fn length(mut self, length: f64) -> Self {
        self.wishes.length = Some(length);
        self
    }

    /// For a game with one side, aims for this share of wins, from 0 to 1.
    pub fn win_rate(mut self, share: f64) -> Self {
        self.wishes.win_rate = Some(share);
        self
    }
}

impl Study {
    fn of(results: &impl Results, findings: &[Finding], rows: &[GameRow], control: Control<'_>) -> Self {
        Self {
            findings: findings.iter().map(|finding| finding.text.clone()).collect(),
            json: serde_json::json!(results).to_string(),
            html: results.to_html(),
            csv: results.to_csv(),
            rows: balance::games_as_lines(rows),
            resumed_games: control.sharing.map_or(0, Sharing::resumed_games),
            tuned: None,
        }
    }
}

fn axes(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Axis>, Error> {
    let axis = |text: &str| text.parse().map_err(|hint| Error::argument(format!("`{text}` cannot be varied"), hint));
    texts.into_iter().map(|text| axis(text.as_ref())).collect()
}

impl Game {
    /// The whole balance report, with each card's effect. It gives verdicts only if the bots are fit, as `learned` is.
    pub fn report(&self, setup: &Setup, simulation: &Simulation) -> Result<Study, Error> {
        simulation.run(setup, |plan, batch, control| {
            let report = balance::study(&plan.series(&self.rulebook)?, batch, simulation.depth, control)?;
            Ok(Study::of(&report, &report.findings, &report.rows, control))
        })
    }

    /// Plays this version and another on the same seeds, and says what changed.
    pub fn compare(&self, other: &Game, setup: &Setup, simulation: &Simulation) -> Result<Study, Error> {
        simulation.run(setup, |plan, batch, control| {
            let (a, b) = (plan.series(&self.rulebook)?, plan.series(&other.rulebook)?);
            let comparison =
                balance::compare([(self.name(), &a), (other.name(), &b)], batch, plan.keeps_rows, control)?;
            Ok(Study::of(&comparison, &comparison.findings, &comparison.rows, control))
        })
    }

    /// Plays every point of a grid. Each axis is written as "hand_size=4..7" or "bolt.cost=1,2,3".
    pub fn sweep(
        &self,
        vary: impl IntoIterator<Item = impl AsRef<str>>,
        setup: &Setup,
        simulation: &Simulation,
    ) -> Result<Study, Error> {
        let axes = axes(vary)?;
        simulation.run(setup, |plan, batch, control| {
            let results = Sweep::new(&self.rulebook, axes)?.run(plan, batch, control)?;
            Ok(Study::of(&results, &results.findings, &results.rows, control))
        })
    }

    /// Finds the fewest and smallest changes that meet the goals, and confirms them on fresh seeds.
    pub fn tune(&self, goals: &Goals, setup: &Setup, simulation: &Simulation) -> Result<Study, Error> {
        let axes = axes(&goals.axes)?;
        let (study, whole) = simulation.run(setup, |plan, batch, control| {
            let tuning = balance::tune(&self.rulebook, plan, &axes, goals.wishes, batch, control)?;
            Ok((Study::of(&tuning, &tuning.findings, &tuning.rows, control), tuning.whole))
        })?;
        Ok(Study { tuned: Some(Game::from_json(&whole.to_string())?), ..study })
    }

    /// Searches for strong legal decks, and gives their match-ups.
    pub fn metagame(&self, setup: &Setup, simulation: &Simulation) -> Result<Study, Error> {
        simulation.run(setup, |plan, batch, control| {
            let found = balance::metagame(&self.rulebook, plan, batch, control)?;
            Ok(Study::of(&found, &found.findings, &found.rows, control))
        })
    }
}
