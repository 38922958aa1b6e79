//! Random play of the classic games gives the known statistics, which tests the shuffle and the random bot as well as
//! the rules. Kuhn's and Leduc's figures are exact; the others were measured over 200,000 deals of another
//! implementation.

use super::support::Desk;

/// Each seat's mean payoff must be within four standard errors, ours and the reference's together.
#[track_caller]
fn assert_means(game: &str, games: u32, means: &[f64], deviation: f64, reference_error: f64) -> f64 {
    let count = games.to_string();
    let arguments: Vec<&str> = ["simulate"]
        .into_iter()
        .chain(game.split(' '))
        .chain(["--games", &count, "--bots", "random", "--brief"])
        .collect();
    let report = Desk::new().json(&arguments, 0);
    let error = (deviation / f64::from(games).sqrt()).hypot(reference_error);
    for (seat, expected) in means.iter().enumerate() {
        let found = report["seats"][seat]["mean_payoff"].as_f64().unwrap();
        assert!((found - expected).abs() < 4.0 * error, "{game}, seat {seat}: {found} for {expected} ± {error}");
    }
    report["decisions"].as_f64().unwrap() / f64::from(games)
}

#[test]
fn poker_has_its_exact_means() {
    let decisions = assert_means("kuhn_poker", 40_000, &[0.125, -0.125], 1.4524, 0.0);
    assert!((decisions - 2.25).abs() < 0.01, "{decisions}");
    let decisions = assert_means("leduc_poker", 100_000, &[-0.078125, 0.078125], 4.5128, 0.0);
    assert!((decisions - 4.0625).abs() < 0.02, "{decisions}");
}

#[test]
fn one_deal_of_each_trick_taker_has_its_measured_means() {
    let hearts = [-6.622, -6.653, -6.630, -6.666];
    assert_eq!(assert_means("hearts --param deals=1 --param passing=none", 10_000, &hearts, 6.97, 0.016), 52.0);
    let spades = [-101.78, -101.88, -101.78, -101.88];
    assert_eq!(assert_means("spades --param deals=1", 10_000, &spades, 83.0, 0.19), 56.0);
    let oh_hell = [3.424, 3.413, 3.399, 3.400];
    assert_eq!(assert_means("oh_hell --param deals=1", 10_000, &oh_hell, 3.28, 0.007), 44.0);
    let decisions = assert_means("euchre --param deals=1", 10_000, &[0.620, 1.080, 0.620, 1.080], 0.95, 0.002);
    assert!((decisions - 21.4).abs() < 0.15, "{decisions}");
}
