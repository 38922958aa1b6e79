//! The tables that are open: sharing each among its visitors, playing its bots, and putting it away when idle.

use crate::journal::Journal;
use crate::refusal::Refusal;
use crate::settings::{Role, TableSettings, new_table_id, split_token};
use crate::table::Table;
use crate::{App, blocking, lock};
use axum::http::StatusCode;
use cardwright_engine::{DeckChoice, Failure, Move, Rng, State};
use cardwright_playtest::{Bot, Learner, Seeds};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};
use tokio::sync::{OnceCell, watch};
use tokio::task::JoinHandle;

/// How often the author's files are looked at.
const WATCH_INTERVAL: Duration = Duration::from_millis(300);
/// A table that nobody has visited for this long is closed. Its link opens it again.
const IDLE: Duration = Duration::from_secs(30);

pub struct Room {
    pub id: String,
    /// As the table was opened. It can be read without waiting for the table.
    pub settings: TableSettings,
    /// Names its replays, which no link must lead to.
    pub secret: String,
    table: Mutex<Table>,
    changes: watch::Sender<()>,
    visitors: Mutex<(Vec<Role>, Instant)>,
    /// Held while a rematch is being made, so that there is only one.
    rematching: tokio::sync::Mutex<()>,
}

/// Counts someone as being at the table, until it is dropped.
pub struct Presence {
    pub room: Arc<Room>,
    pub role: Role,
}

impl Drop for Presence {
    fn drop(&mut self) {
        let (roles, last_visit) = &mut *lock(&self.room.visitors);
        roles.iter().position(|role| *role == self.role).map(|position| roles.swap_remove(position));
        *last_visit = Instant::now();
        self.room.changes.send_replace(());
    }
}

impl Room {
    fn open(app: &Arc<App>, id: String, table: Table) -> Arc<Self> {
        let (changes, watcher) = watch::channel(());
        let (settings, visitors) = (table.settings().clone(), Mutex::new((Vec::new(), Instant::now())));
        let (table, rematching) = (Mutex::new(table), tokio::sync::Mutex::default());
        let room =
            Arc::new(Self { id, settings, secret: crate::guard::secret(), table, changes, visitors, rematching });
        tokio::spawn(play_bots(Arc::clone(app), Arc::downgrade(&room), watcher));
        room
    }

    pub fn enter(self: Arc<Self>, role: Role) -> Presence {
        lock(&self.visitors).0.push(role);
        self.changes.send_replace(());
        Presence { room: self, role }
    }

    pub fn visitors(&self) -> Vec<Role> {
        lock(&self.visitors).0.clone()
    }

    pub fn watch(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        let mut table = lock(&self.table);
        if table.catch_up() {
            self.changes.send_replace(());
        }
        table
    }

    /// For work that changes nothing that visitors see.
    pub async fn read<T: Send + 'static>(self: &Arc<Self>, read: impl FnOnce(&mut Table) -> T + Send + 'static) -> T {
        let room = Arc::clone(self);
        blocking(move || read(&mut room.table())).await
    }

    /// Tells every visitor, if the change is made.
    pub async fn change(
        self: &Arc<Self>,
        change: impl FnOnce(&mut Table) -> Result<(), Refusal> + Send + 'static,
    ) -> Result<(), Refusal> {
        let room = Arc::clone(self);
        self.read(move |table| change(table).map(|()| room.changes.send_replace(()))).await
    }

    /// Makes a table with the same seats and keys, unless someone already has.
    pub async fn rematch(self: &Arc<Self>, app: &Arc<App>, role: Role) -> Result<(), Refusal> {
        let _only_one = self.rematching.lock().await;
        let wanted = move |table: &mut Table| {
            table.check_done(role).map(|()| table.history.rematch.is_none().then(|| table.settings().for_rematch()))
        };
        let Some(settings) = self.read(wanted).await? else { return Ok(()) };
        let next = create(app, settings).await?.id.clone();
        self.change(|table| table.note_rematch(next)).await
    }

    /// Brings an author's table up to date with the game's files.
    async fn reload(self: Arc<Self>, app: Arc<App>) {
        let Ok(game) = app.games.find(&self.settings.game).cloned() else { return };
        if !self.settings.has_author() || !game.is_on_disk() {
            return;
        }
        let reload = move |table: &mut Table| {
            let refusal = game.rulebook().map_err(Refusal::from).and_then(|rulebook| table.reload(&rulebook)).err();
            table.edit_faults = refusal.map_or_else(Vec::new, |it| [vec![it.message], it.diagnostics].concat());
            Ok(())
        };
        let _ = self.change(reload).await;
    }
}

/// Empty while its table is being read.
type Slot = Arc<OnceCell<Arc<Room>>>;

#[derive(Default)]
pub struct Rooms {
    open: Mutex<HashMap<String, Slot>>,
    made: AtomicU64,
}

impl Rooms {
    fn slot(&self, id: &str, limit: usize) -> Result<Slot, Refusal> {
        let mut open = lock(&self.open);
        if !open.contains_key(id) && open.len() >= limit {
            close_idle(&mut open);
            if open.len() >= limit {
                let message = format!("the server is at its limit of open tables ({limit})");
                let hint = "try again when one has been left, or start the server with a higher --max-tables";
                return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message, hint));
            }
        }
        Ok(Arc::clone(open.entry(id.to_owned()).or_default()))
    }

    fn all(&self) -> Vec<Arc<Room>> {
        lock(&self.open).values().filter_map(|slot| slot.get().cloned()).collect()
    }
}

/// A table whose file cannot be made whole stays open, as its moves are nowhere else.
fn close_idle(open: &mut HashMap<String, Slot>) {
    let must_stay = |room: &Arc<Room>| {
        Arc::strong_count(room) > 1 || lock(&room.visitors).1.elapsed() < IDLE || lock(&room.table).put_away().is_err()
    };
    open.retain(|_, slot| Arc::strong_count(slot) > 1 || slot.get().is_some_and(must_stay));
}

pub async fn create(app: &Arc<App>, mut settings: TableSettings) -> Result<Arc<Room>, Refusal> {
    let (id, game) = (new_table_id(), Arc::clone(app.games.find(&settings.game)?));
    let slot = app.rooms.slot(&id, app.options.max_tables)?;
    let number = app.rooms.made.fetch_add(1, Ordering::Relaxed);
    settings.seed = app.options.seed.map_or_else(crate::guard::random_word, |seed| Seeds::of_game(seed, number).chance);
    let (shared, name) = (Arc::clone(app), id.clone());
    let create = move || Table::create(&name, settings, &game, &shared.options.saves, shared.options.max_decisions);
    let room = Room::open(app, id, blocking(create).await?);
    Ok(Arc::clone(slot.get_or_init(async || room).await))
}

/// The room that a link leads to, read from the disk if need be, and who the link makes its holder.
pub async fn find(app: &Arc<App>, token: &str) -> Result<(Arc<Room>, Role), Refusal> {
    let (id, key) = split_token(token)?;
    let open = lock(&app.rooms.open).get(id).and_then(|slot| slot.get().cloned());
    if let Some(room) = open {
        return room.settings.role(key).map(|role| (room, role));
    }
    let (shared, name) = (Arc::clone(app), id.to_owned());
    let settings = blocking(move || Journal::settings(&shared.options.saves, &name)).await?;
    let role = settings.role(key)?;
    let (shared, name) = (Arc::clone(app), id.to_owned());
    let restore = move || {
        let game = shared.games.find(&settings.game).ok().map(Arc::as_ref);
        Table::restore(&name, game, &shared.options.saves, shared.options.max_decisions)
    };
    let open = async || {
        let room = Room::open(app, id.to_owned(), blocking(restore).await?);
        Arc::clone(&room).reload(Arc::clone(app)).await;
        Ok::<_, Refusal>(room)
    };
    let slot = app.rooms.slot(id, app.options.max_tables)?;
    Ok((Arc::clone(slot.get_or_try_init(open).await?), role))
}

/// Follows the author's files, and closes idle tables.
pub async fn keep_house(app: Arc<App>) {
    loop {
        tokio::time::sleep(WATCH_INTERVAL).await;
        close_idle(&mut lock(&app.rooms.open));
        for game in app.games.all().iter().filter(|game| game.is_on_disk()) {
            let game = Arc::clone(game);
            if blocking(move || game.refresh()).await {
                app.rooms.all().into_iter().for_each(|room| drop(tokio::spawn(room.reload(Arc::clone(&app)))));
            }
        }
    }
}

/// A decision of a bot, with its own copy of the game, so that the table is free while it thinks.
#[derive(Clone)]
struct BotTurn {
    seat: usize,
    question: u64,
    bot: Bot,
    learner: Arc<Learner>,
    /// How long it may wait for training to get going.
    patience: Duration,
    state: State,
    rng: Rng,
    /// Lets people see the move before.
    pause: Duration,
}

impl BotTurn {
    fn due(table: &Table, app: &App) -> Option<Self> {
        let seat = table.state().deciders().find(|&seat| table.bot_of(seat).is_some() && !table.is_paused())?;
        // Bots learn with all the game's decks, so that they need not begin again for each, and know no secret list.
        let program = table.state().program();
        let decks: Vec<_> = program.deck_ids().into_iter().map(|id| DeckChoice::Named(id.to_owned())).collect();
        Some(Self {
            seat,
            learner: app.learners.share(Learner::new(&table.rules.rulebook, program, &decks, app.options.training)),
            patience: (app.options.bot_time / 4).min(Duration::from_secs(1)),
            question: table.question(seat)?,
            bot: app.strengths.bot(table.bot_of(seat)?),
            state: table.state().clone(),
            rng: Rng::new(table.settings().seed, table.play.moves as u64),
            pause: Duration::from_millis(table.settings().pace) / if table.was_silent { 10 } else { 1 },
        })
    }

    fn choose(mut self) -> Result<Move, Failure> {
        if self.bot != Bot::Random {
            self.learner.train_meanwhile(self.patience);
        }
        self.bot.choose(&self.learner, &mut self.state, self.seat, &mut self.rng)
    }
}

/// Makes the bots' moves while anyone is there to see them.
async fn play_bots(app: Arc<App>, room: Weak<Room>, mut changes: watch::Receiver<()>) {
    // A thread cannot be stopped, so a table starts no other search until its late one has ended.
    let mut late: Option<JoinHandle<Result<Move, Failure>>> = None;
    while changes.changed().await.is_ok() {
        let Some(room) = room.upgrade().filter(|room| !room.visitors().is_empty()) else { continue };
        let shared = Arc::clone(&app);
        let Some(turn) = room.read(move |table| BotTurn::due(table, &shared)).await else { continue };
        let (seat, question, pause) = (turn.seat, turn.question, tokio::time::sleep(turn.pause));
        let mut chosen = None;
        if late.take_if(|search| search.is_finished()).is_some() || late.is_none() {
            let copy = turn.clone();
            let mut search = tokio::task::spawn_blocking(move || copy.choose());
            match tokio::time::timeout(app.options.bot_time, &mut search).await {
                Ok(result) => chosen = result.ok().and_then(Result::ok),
                Err(_) => late = Some(search),
            }
        }
        let trouble = match (&chosen, &late) {
            (Some(_), _) => None,
            (None, Some(_)) => Some("ran out of time"),
            (None, None) => Some("could not look ahead"),
        };
        let chosen = match chosen {
            Some(chosen) => Ok(chosen),
            None => blocking(move || BotTurn { bot: Bot::default(), ..turn }.choose()).await,
        };
        pause.await;
        let made = room.change(move |table| {
            // The author may have taken a move back meanwhile.
            if table.question(seat) != Some(question) {
                return Ok(());
            }
            match chosen.map(|chosen| table.make_move(seat, question, &chosen)) {
                Ok(Ok(())) => {
                    let name = &table.settings().seats[seat].name;
                    let notice = trouble.map(|trouble| format!("{name} {trouble}, and moved at random."));
                    table.notice = notice.or(table.notice.take());
                }
                Ok(Err(refusal)) => return Err(refusal),
                Err(failure) => table.play.failure = Some(failure),
            }
            Ok(())
        });
        if let Err(refusal) = made.await {
            // The disk may have room again soon. The notice is a change, so the move is then tried again.
            let notice = Some(format!("The CPU cannot move: {}", refusal.message));
            tokio::time::sleep(Duration::from_secs(1)).await;
            let tell = |table: &mut Table| {
                table.notice = notice;
                Ok(())
            };
            let _ = room.change(tell).await;
        }
    }
}
