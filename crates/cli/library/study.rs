use crate::{Error, Game, Setup, Simulation};
use cardwright_playtest::balance::{self, Axis, Depth, Finding, Results, Sweep, Wishes};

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
    /// A line of JSON for each game of a report, if the [simulation](Simulation::rows) keeps them.
    pub rows: Vec<u8>,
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
    fn of(results: &impl Results, findings: &[Finding]) -> Self {
        Self {
            findings: findings.iter().map(|finding| finding.text.clone()).collect(),
            json: serde_json::json!(results).to_string(),
            html: results.to_html(),
            csv: results.to_csv(),
            rows: Vec::new(),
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
        let depth = Depth { watches: true, keeps_rows: simulation.keeps_rows, ..Depth::default() };
        let report = simulation
            .run(setup, |plan, batch, control| balance::study(&plan.series(&self.rulebook)?, batch, depth, control))?;
        Ok(Study { rows: balance::games_as_lines(&report.rows), ..Study::of(&report, &report.findings) })
    }

    /// Plays this version and another on the same seeds, and says what changed.
    pub fn compare(&self, other: &Game, setup: &Setup, simulation: &Simulation) -> Result<Study, Error> {
        let comparison = simulation.run(setup, |plan, batch, control| {
            let (a, b) = (plan.series(&self.rulebook)?, plan.series(&other.rulebook)?);
            balance::compare([(self.name(), &a), (other.name(), &b)], batch, control)
        })?;
        Ok(Study::of(&comparison, &comparison.findings))
    }

    /// Plays every point of a grid. Each axis is written as "hand_size=4..7" or "bolt.cost=1,2,3".
    pub fn sweep(
        &self,
        vary: impl IntoIterator<Item = impl AsRef<str>>,
        setup: &Setup,
        simulation: &Simulation,
    ) -> Result<Study, Error> {
        let axes = axes(vary)?;
        let results = simulation
            .run(setup, |plan, batch, control| Sweep::new(&self.rulebook, axes)?.run(plan, batch, control))?;
        Ok(Study::of(&results, &results.findings))
    }

    /// Finds the fewest and smallest changes that meet the goals, and confirms them on fresh seeds.
    pub fn tune(&self, goals: &Goals, setup: &Setup, simulation: &Simulation) -> Result<Study, Error> {
        let axes = axes(&goals.axes)?;
        let tuning = simulation.run(setup, |plan, batch, control| {
            balance::tune(&self.rulebook, plan, &axes, goals.wishes, batch, control)
        })?;
        Ok(Study { tuned: Some(Game::from_json(&tuning.whole.to_string())?), ..Study::of(&tuning, &tuning.findings) })
    }

    /// Searches for strong legal decks, and gives their match-ups.
    pub fn metagame(&self, setup: &Setup, simulation: &Simulation) -> Result<Study, Error> {
        let found =
            simulation.run(setup, |plan, batch, control| balance::metagame(&self.rulebook, plan, batch, control))?;
        Ok(Study::of(&found, &found.findings))
    }
}
