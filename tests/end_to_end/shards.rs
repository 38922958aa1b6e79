//! Studies whose games are played elsewhere. The Python package's tests do this on Ray.

use super::support::ROOT;
use cardwright::{Cluster, Error, Game, Goals, Setup, Shard, Simulation, Study, Worker};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// Has nothing of a study but the bytes of its shards.
#[derive(Default)]
struct Nearby {
    worker: Worker,
    shards: AtomicU64,
    /// It fails at this shard, counting from 1.
    breaks_at: u64,
}

impl Cluster for Nearby {
    fn slots(&self) -> usize {
        2
    }

    fn play(&self, shard: &Shard, stop: &AtomicBool) -> Result<Vec<u8>, String> {
        if self.shards.fetch_add(1, Ordering::Relaxed) + 1 == self.breaks_at {
            return Err("the line is down".to_owned());
        }
        let answer = self.worker.play(shard, &[], stop).map_err(|error| error.to_string())?;
        assert!(answer.len() > 1, "the worker handed its shard back");
        Ok(answer)
    }
}

fn small(name: &str) -> Game {
    Game::open(format!("{ROOT}/tests/games/balance/{name}.json")).unwrap()
}

/// Gives the number of shards.
fn assert_same(simulation: Simulation, run: impl Fn(&Simulation) -> Result<Study, Error>) -> u64 {
    let (simulation, cluster) = (simulation.effort(0.0005).rows(true), Arc::new(Nearby::default()));
    let [here, there] = [simulation.clone(), simulation.cluster(cluster.clone())].map(|it| run(&it).unwrap());
    assert_eq!(here.json, there.json);
    assert!(here.rows == there.rows && !here.rows.is_empty());
    cluster.shards.load(Ordering::Relaxed)
}

#[test]
fn bots_adapt_to_a_changed_card_on_a_worker_as_they_do_here() {
    let game = small("duel");
    let sweep = |simulation: &Simulation| game.sweep(["flourish.power=2,40"], &Setup::new(), simulation);
    assert!(assert_same(Simulation::new(6).bots(["learned"]), sweep) > 2);
}

#[test]
fn every_job_gives_the_same_on_a_worker() {
    let (game, setup, simulation) = (small("high_card"), Setup::new().seed(2), Simulation::new(8));
    assert_same(simulation.clone().effect_games(20).skill_games(2), |simulation| game.report(&setup, simulation));
    assert_same(simulation.clone().bots(["greedy"]), |simulation| game.compare(&small("duel"), &setup, simulation));
    let game = Game::builtin("harbours").unwrap();
    assert_same(Simulation::new(2), |simulation| game.metagame(&setup, simulation));
}

#[test]
fn a_lost_shard_ends_a_search_and_is_not_taken_for_a_bad_version() {
    let (game, goals) = (Game::builtin("starforge").unwrap(), Goals::new().vary("starting_authority=1,2").length(2.0));
    let tune = |simulation: &Simulation| game.tune(&goals, &Setup::new(), simulation);
    let shards = assert_same(Simulation::new(10), tune);
    // How the games are cut varies a little from run to run.
    for breaks_at in 1..=shards / 2 {
        let cluster = Arc::new(Nearby { breaks_at, ..Nearby::default() });
        let error = tune(&Simulation::new(10).cluster(cluster)).unwrap_err().to_string();
        assert!(error.contains("the line is down"), "{error}");
    }
}
