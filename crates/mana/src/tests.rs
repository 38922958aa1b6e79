use super::*;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng as _, SeedableRng};
use std::cmp::Reverse;
use std::collections::BTreeSet;

struct Rng(ChaCha8Rng);

impl Rng {
    fn new(seed: u64, stream: u64) -> Rng {
        Rng(ChaCha8Rng::seed_from_u64(seed << 8 | stream))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound.max(1)
    }
}

fn read(palette: &mut Palette, sources: &[&str]) -> Vec<Vec<Ability>> {
    sources.iter().map(|source| source.split(',').map(|text| palette.ability(text).unwrap()).collect()).collect()
}

fn pay(cost: &str, sources: &[&str]) -> Result<Option<Payment>, TooHard> {
    let mut palette = Palette::open();
    let (price, abilities) = (palette.price(cost).unwrap(), read(&mut palette, sources));
    best_payment(&price, &abilities.iter().map(|it| Source::new(it)).collect::<Vec<_>>())
}

fn used(cost: &str, sources: &[&str]) -> Option<Vec<usize>> {
    pay(cost, sources).unwrap().map(|payment| payment.uses.iter().map(|it| it.source).collect())
}

#[test]
fn an_exact_source_is_preferred_and_pays_its_own_colour() {
    assert_eq!(used("{R}", &[":{Any}", ":{R/G}", ":{R},:{B}", ":{R}", ":{R}"]), Some(vec![3]));
    assert_eq!(used("{R}", &[":{Any}", ":{R/G}"]), Some(vec![1]));
    assert_eq!(used("{R}{G}", &[":{R}", ":{G/B}", ":{R}{G}"]), Some(vec![2]));
    let payment = pay("{1}{R}", &[":{Any}", ":{R}"]).unwrap().unwrap();
    assert_eq!((payment.uses[0].spends[0].pip, payment.uses[1].spends[0].pip), (None, Some(2)));
}

#[test]
fn paid_abilities_come_after_what_funds_them() {
    assert_eq!(used("{B}{B}", &["{G}:{B}{B}", "{R}:{G}", ":{R}"]), Some(vec![2, 1, 0]));
    assert_eq!(used("{2}", &["{G}:{B}{B}", "{B}:{G}{G}"]), None);
}

#[test]
fn huge_inputs_end_with_an_answer_or_a_refusal() {
    assert_eq!(used("{4000000000}", &[":{R}"; 50]), None);
    assert_eq!(used("{70}{R}", &[":{R}"; 500]), Some((0..71).collect()));
    let plenty = [Ability::free(2, u32::MAX)];
    let price = |generic| Price { generic, ..Price::default() };
    assert_eq!(best_payment(&price(5), &[Source::new(&plenty)]).unwrap().unwrap().wasted, u64::from(u32::MAX - 5));
    assert_eq!(best_payment(&price(u32::MAX), &[Source::new(&plenty)]), Err(TooHard));
    let rainbow: String = (0..60).map(|colour| format!("{{c{colour}}}")).collect();
    assert_eq!(pay(&rainbow, &[":{Any}{Any}{Any}"; 30]), Err(TooHard));
}

#[test]
fn odd_text_is_refused_with_its_place() {
    let mut palette = Palette::declared(&["W".into(), "Fire".into()]);
    let costs = [
        ("{2}{X}", "X", "no variables"),
        ("{W/P}", "P", "life"),
        ("{hw}", "hw", "half"),
        ("{fire}", "fire", "`Fire`"),
        ("{S}", "S", "`W`, `Fire`, `C`"),
        ("{W} {½}", "½", "digits"),
        ("{-1}", "-1", "digits"),
        ("{1/2}", "{1/2}", "one number"),
        ("{0/W}", "{0/W}", "leave it out"),
        ("{Any}", "{Any}", "`{1}`"),
        ("{W/}", "{W/}", "a choice"),
        ("{2{W}", "{2", "`}`"),
        ("2{W}", "2", "braces"),
        ("{99999999999}", "99999999999", "at most"),
        ("{4000000000}{400000000}", "{400000000}", "at most"),
    ];
    let abilities =
        [("{W}", "{W}", "`:`"), (":{2}", "{2}", "`{C}{C}`"), (":{W}|", "", "`:{W}`"), ("{T}:{W}", "{T}", "implied")];
    let costs = costs.map(|case| (palette.price(case.0).unwrap_err(), case));
    let abilities = abilities.map(|case| (palette.ability(case.0).unwrap_err(), case));
    for (misread, (text, marked, hint)) in costs.into_iter().chain(abilities) {
        assert_eq!(&text[misread.range.clone()], marked, "{text}");
        assert!(misread.hint.contains(hint), "{text}: {misread:?}");
    }
    assert_eq!(palette.price(" { 1 } {W / 2}{1}"), palette.price("{2}{2/W}"));
}

#[test]
fn any_text_is_read_or_refused() {
    let pieces = ["{", "}", "{", "}", "/", "|", ":", " ", "2", "W", "Any", "é", "{W}", "{2/W}"];
    let mut rng = Rng::new(1, 0);
    for _ in 0..20_000 {
        let text: String = (0..rng.below(9)).map(|_| pieces[rng.below(pieces.len())]).collect();
        for misread in [Palette::open().price(&text).err(), Palette::open().ability(&text).err()].into_iter().flatten()
        {
            assert!(text.get(misread.range).is_some(), "{text}");
        }
    }
}

/// Reluctance, fallbacks, paid abilities, waste, versatility, and the sources that are used.
type Rank = (u32, u32, u32, u64, u32, Reverse<Vec<bool>>);

fn rank(sources: &[Source], used: Vec<bool>, fallbacks: u32, paid: u32, wasted: u64) -> Rank {
    let sum = |of: fn(&Source) -> u32| sources.iter().zip(&used).filter(|it| *it.1).map(|it| of(it.0)).sum();
    (sum(|it| it.reluctance.into()), fallbacks, paid, wasted, sum(|it| it.versatility()), Reverse(used))
}

/// A position of the plain search, which plays forwards and tries everything.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Table {
    /// Each mana's colours and source.
    pool: Vec<(Colours, usize)>,
    used: u32,
    spent_from: u32,
    fallbacks: u32,
    paid: u32,
}

impl Table {
    fn after_paying(&self, generic: u32, pips: &[Pip]) -> BTreeSet<Table> {
        let spend = |tables: &BTreeSet<Table>, colours: Colours| -> BTreeSet<Table> {
            let mut results = BTreeSet::new();
            for table in tables {
                for index in (0..table.pool.len()).filter(|&index| table.pool[index].0 & colours != 0) {
                    let mut table = table.clone();
                    table.spent_from |= 1 << table.pool.remove(index).1;
                    results.insert(table);
                }
            }
            results
        };
        let spend_generic = |tables, count| (0..count).fold(tables, |tables, _| spend(&tables, Colours::MAX));
        let mut tables = BTreeSet::from([self.clone()]);
        for pip in pips {
            let fallen = pip.fallback.map(|count| spend_generic(tables.clone(), count)).unwrap_or_default();
            tables = spend(&tables, pip.colours);
            tables.extend(fallen.into_iter().map(|table| Table { fallbacks: table.fallbacks + 1, ..table }));
        }
        spend_generic(tables, generic)
    }
}

fn exhaustive(price: &Price, sources: &[Source]) -> Option<Rank> {
    let (mut waiting, mut seen, mut ranks) = (vec![Table::default()], BTreeSet::new(), BTreeSet::new());
    while let Some(table) = waiting.pop() {
        let used: Vec<bool> = (0..sources.len()).map(|index| table.used >> index & 1 == 1).collect();
        if sources.iter().zip(&used).all(|(source, &used)| used || !source.required) {
            for end in table.after_paying(price.generic, &price.pips).iter().filter(|end| end.spent_from == end.used) {
                ranks.insert(rank(sources, used.clone(), end.fallbacks, end.paid, end.pool.len() as u64));
            }
        }
        for (index, source) in sources.iter().enumerate().filter(|&(index, _)| !used[index]) {
            for mode in source.modes() {
                let pips: Vec<Pip> = mode.extra.pips.iter().map(|&colours| Pip { colours, fallback: None }).collect();
                for mut next in table.after_paying(mode.extra.generic as u32, &pips) {
                    next.pool.extend(mode.gives.iter().flat_map(|it| vec![(it.colours, index); it.count as usize]));
                    next.pool.sort_unstable();
                    next.used |= 1 << index;
                    next.fallbacks += mode.fallbacks;
                    next.paid += u32::from(mode.is_paid());
                    if seen.insert(next.clone()) {
                        waiting.push(next);
                    }
                }
            }
        }
    }
    ranks.pop_first()
}

fn symbols(rng: &mut Rng, choices: &[&str], count: std::ops::Range<usize>) -> String {
    (0..count.start + rng.below(count.len())).map(|_| format!("{{{}}}", choices[rng.below(choices.len())])).collect()
}

fn random_source(rng: &mut Rng) -> String {
    let ability = |rng: &mut Rng| {
        let paid = usize::from(rng.below(5) < 2);
        let count = paid * (1 + rng.below(4) / 3);
        let extra = symbols(rng, &["1", "1", "1", "2", "R", "G", "C", "R/B", "2/G"], count..count + 1);
        let output = |rng: &mut Rng| symbols(rng, &["R", "G", "B", "C", "R/G", "G/B", "Any"], 1..3 + paid);
        let second = if rng.below(5) == 0 { format!("|{}", output(rng)) } else { String::new() };
        format!("{extra}:{}{second}", output(rng))
    };
    (0..1 + rng.below(3) / 2).map(|_| ability(rng)).collect::<Vec<_>>().join(",")
}

#[test]
fn it_agrees_with_an_exhaustive_search() {
    const CASES: usize = 1000;
    let mut rng = Rng::new(7, 0);
    let (mut payable, mut chains, mut fallbacks) = (0, 0, 0);
    for case in 0..CASES {
        let cost = symbols(&mut rng, &["1", "2", "R", "G", "B", "C", "R/G", "B/C", "2/R", "3/B", "1/G"], 0..5);
        let texts: Vec<String> = (0..rng.below(6)).map(|_| random_source(&mut rng)).collect();
        let mut palette = Palette::open();
        let price = palette.price(&cost).unwrap();
        let abilities = read(&mut palette, &texts.iter().map(String::as_str).collect::<Vec<_>>());
        let mut sources: Vec<Source> = abilities.iter().map(|it| Source::new(it)).collect();
        for source in &mut sources {
            source.required = case % 3 == 1 && rng.below(3) == 0;
            source.reluctance = if case % 4 == 1 { rng.below(3) as u8 } else { 0 };
        }

        let expected = exhaustive(&price, &sources);
        let found = best_payment(&price, &sources).unwrap().map(|payment| {
            assert_funded_in_order(&payment);
            let used = (0..sources.len()).map(|index| payment.uses.iter().any(|it| it.source == index)).collect();
            rank(&sources, used, payment.fallbacks, payment.paid_abilities, payment.wasted)
        });
        let marks: Vec<_> = sources.iter().map(|source| (source.required, source.reluctance)).collect();
        assert_eq!(found, expected, "{cost} from {texts:?} {marks:?}");
        assert_eq!(can_pay(&price, &sources), Ok(expected.is_some()), "{cost} from {texts:?} {marks:?}");
        payable += usize::from(found.is_some());
        fallbacks += usize::from(found.as_ref().is_some_and(|rank| rank.1 > 0));
        chains += usize::from(found.is_some_and(|rank| rank.2 > 1));
    }
    assert!(payable > CASES / 4 && chains > CASES / 100 && fallbacks > CASES / 100, "{payable} {chains} {fallbacks}");
}

fn assert_funded_in_order(payment: &Payment) {
    for (turn, used) in payment.uses.iter().enumerate() {
        assert!(!used.spends.is_empty());
        for spend in &used.spends {
            assert!(spend.colours != 0 && spend.colours & !spend.pip.unwrap_or(Colours::MAX) == 0);
            assert!(spend.funds.is_none_or(|source| payment.uses[turn + 1..].iter().any(|it| it.source == source)));
        }
    }
}
