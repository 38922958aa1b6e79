//! Makes one error of those that one mistake causes.
//!
//! The compiler keeps a broken declaration's name bound, so its uses report nothing. That leaves the mistakes of which
//! it knows nothing: a declaration that the reader had to leave out, and one that is missing or has another name.

use cardwright_format::definition::Tracker;
use cardwright_format::{Fault, Loaded, Sources, Span};
use indexmap::IndexMap;

/// With this many cards at fault in the same way, the mistake is most likely in what they have in common.
const MANY_CARDS: usize = 4;
const LISTED_PLACES: usize = 6;
/// Each value that is left out is searched for every unknown name, so only the first few are.
const MOST_LOSSES: usize = 50;

/// The faults, in order of place, without those that follow from others.
pub fn collapse(mut faults: Vec<Fault>, loaded: &Loaded) -> Vec<Fault> {
    let sources = &loaded.sources;
    let losses = faults.iter().filter_map(|fault| Loss::of(fault, sources)).take(MOST_LOSSES).collect::<Vec<_>>();
    faults.retain(|fault| !fault.is_error() || !losses.iter().any(|loss| loss.explains(fault, sources)));

    // The rule that accounts for a card's text may be the one at fault.
    if faults.iter().any(Fault::is_error) {
        faults.retain(|fault| fault.code != "unread-text");
    }

    let mut groups: IndexMap<Cause, Vec<Fault>> = IndexMap::new();
    for (position, fault) in faults.into_iter().enumerate() {
        let cause = untyped_tracker(&fault, loaded).map(Cause::Untyped).or_else(|| Cause::of(&fault));
        groups.entry(cause.unwrap_or(Cause::Own(position))).or_default().push(fault);
    }
    let mut faults = Vec::new();
    for (cause, group) in groups {
        let is_one_family = group.iter().all(|fault| fault.span == group[0].span);
        match cause {
            Cause::Cards(..) if group.len() < MANY_CARDS && !is_one_family => faults.extend(group),
            Cause::Untyped(tracker) => {
                let mut fault = join(group, sources);
                let other = fault.hint.take().unwrap_or_default();
                let typed = "give it one, such as \"type\": \"bool\" or \"player\"";
                faults.push(fault.hint(format!(
                    "the tracker `{tracker}` has no `type`, so it holds a number: {typed}. Or else {other}"
                )));
            }
            _ => faults.push(join(group, sources)),
        }
    }
    faults.sort_by_key(|fault| fault.span);
    faults
}

/// What faults have in common if one mistake may well have caused them all.
#[derive(PartialEq, Eq, Hash)]
enum Cause {
    /// Nothing is declared by this name.
    Name(String),
    /// The code and the message, without the card that it is about.
    Cards(&'static str, String),
    /// The id of a family of cards that gives the same ids as another.
    Family(Span),
    /// This tracker is a number only because it has no type.
    Untyped(String),
    /// A limit, by its message.
    Limit(String),
    Own(usize),
}

impl Cause {
    fn of(fault: &Fault) -> Option<Cause> {
        let message = &fault.message;
        match fault.code {
            _ if !fault.is_error() => None,
            "too-complex" | "too-deep" | "too-large" => Some(Cause::Limit(message.clone())),
            "wrong-type" if message.ends_with(" elsewhere") || message.starts_with("the field `") => {
                Some(Cause::Cards(fault.code, message.clone()))
            }
            "duplicate-id" if message.starts_with("there are two cards") => Some(Cause::Family(fault.span)),
            "illegal-card" => Some(Cause::Cards(fault.code, message.rsplit_once("`, ")?.1.to_owned())),
            "missing-field"
            | "removed-field"
            | "field-constraint"
            | "missing-type"
            | "behaviour-not-allowed"
            | "not-enabled" => {
                let about_card =
                    message.split_once("card `").and_then(|(lead, rest)| Some((lead, rest.split_once('`')?.1)));
                Some(Cause::Cards(fault.code, about_card.map_or(message.clone(), |(lead, rest)| [lead, rest].concat())))
            }
            _ => unknown_name(fault).map(|name| Cause::Name(name.to_owned())),
        }
    }
}

/// The tracker that is declared with no sign of its type, and is here used as something other than a number.
fn untyped_tracker(fault: &Fault, loaded: &Loaded) -> Option<String> {
    let (sources, message) = (&loaded.sources, &fault.message);
    let holder = |level: usize| sources.holders(fault.span).get(level).map_or("", |span| sources.written(*span));
    let used_as = |id: &str| match fault.code {
        "wrong-type" if message.ends_with("this is a number") => {
            sources.written(fault.span).trim_matches('"').rsplit('.').next() == Some(id)
        }
        "wrong-type" if message.starts_with("expected a number") => {
            holder(0).starts_with("\"to\"")
                && holder(1).contains("\"set_tracker\"")
                && holder(1).contains(&format!("\"{id}\""))
        }
        "unknown-property" => words(holder(0)).any(|word| word == id),
        _ => false,
    };
    let is_about_a_number = matches!(fault.code, "wrong-type" | "unknown-property") && message.contains("a number");
    let trackers = &loaded.definition.as_ref().filter(|_| is_about_a_number)?.economy.trackers;
    let is_bare = |it: &&Tracker| {
        it.value_type.is_none() && it.starts_at.is_none() && it.role.is_none() && it.min.is_none() && it.max.is_none()
    };
    trackers.iter().filter(is_bare).map(|tracker| &tracker.id.value).find(|id| used_as(id)).cloned()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The name in "there is no zone `hand`" or "a player has no `hand`".
fn unknown_name(fault: &Fault) -> Option<&str> {
    let message = fault.message.split(" (in the built-in ").next()?;
    let is_unknown =
        fault.code.starts_with("unknown-") && (message.starts_with("there is no ") || message.contains(" has no `"));
    message.rsplit('`').nth(1).filter(|_| is_unknown)
}

/// The most helpful of the faults, with the places of the others.
fn join(mut group: Vec<Fault>, sources: &Sources) -> Fault {
    let has_guess = |fault: &Fault| fault.hint.as_ref().is_some_and(|hint| hint.starts_with("did you mean"));
    let mut fault = group.remove(group.iter().position(has_guess).unwrap_or(0));
    let here = sources.place(fault.span);
    let mut places = Vec::from_iter(group.iter().map(|other| sources.place(other.span)).filter(|place| *place != here));
    places.sort_by(|a, b| (a.0 != here.0, a).cmp(&(b.0 != here.0, b)));
    places.dedup();
    if places.is_empty() {
        return fault;
    }
    let (mut others, mut current) = (Vec::new(), &here.0);
    for (file, line) in places.iter().take(LISTED_PLACES) {
        let name = file.rsplit('/').next().filter(|_| std::mem::replace(&mut current, file) != file);
        others.push(name.map_or(format!("line {line}"), |name| format!("{name} line {line}")));
    }
    let mut others = others.join(", ");
    if places.len() > LISTED_PLACES {
        others += &format!(" and {} more", places.len() - LISTED_PLACES);
    }
    let hint = fault.hint.take().map_or(String::new(), |hint| hint + " ");
    fault.hint(format!("{hint}(the same fault is at {others})"))
}

/// A value that the reader has left out, as it could make nothing of it.
struct Loss<'a> {
    cause: Span,
    /// The object that it was in. None at the top of a file.
    object: Option<Span>,
    /// The text in which to look for what it declared.
    text: &'a str,
}

impl<'a> Loss<'a> {
    /// An object of up to this many bytes is one declaration, whose name may go with any of its values.
    const ONE_DECLARATION: usize = 400;

    fn of(fault: &Fault, sources: &'a Sources) -> Option<Self> {
        let is_read_as_meant = fault.hint.as_ref().is_some_and(|hint| {
            hint.starts_with("did you mean") && !hint.ends_with("It is missing here")
                || hint.starts_with("remove the quotes")
        });
        let levels_up = match fault.code {
            _ if is_read_as_meant => return None,
            "unknown-key" | "unknown-value" if fault.message.starts_with("unknown ") => 1,
            "wrong-type" if fault.message.contains(", found ") => 1,
            "missing-key" if fault.message.starts_with("missing key") => 0,
            _ => return None,
        };
        let holders = sources.holders(fault.span);
        let object = holders.get(levels_up).copied();
        let searched = object
            .filter(|object| sources.written(*object).len() <= Self::ONE_DECLARATION)
            .or(holders.first().copied());
        Some(Loss { cause: fault.span, object, text: sources.written(searched?) })
    }

    fn explains(&self, fault: &Fault, sources: &Sources) -> bool {
        let is_within =
            |levels| sources.holders(fault.span).into_iter().take(levels).any(|one| Some(one) == self.object);
        match (fault.code, unknown_name(fault)) {
            // An action has these names only if it picks.
            (_, Some("card" | "cards" | "number")) if is_within(usize::MAX) => true,
            (_, Some(name)) if self.declares(name) => true,
            // A declaration that has lost its type or its owner has the default, which its uses do not expect.
            ("wrong-type" | "unknown-property", _) => {
                !fault.message.contains(", found ") && self.is_used_at(fault, sources)
            }
            ("no-cards", _) => self.declares("cards"),
            ("no-setup", _) => self.declares("setup"),
            ("no-phases", _) => self.declares("phases"),
            // What the compiler finds lacking in that very object, as opposed to what the reader does.
            ("missing-key" | "missing-field" | "missing-type" | "bad-rule", _) => {
                fault.span != self.cause && !fault.message.starts_with("missing key") && is_within(2)
            }
            _ => false,
        }
    }

    /// Whether the small object around the fault names something that the loss declares.
    fn is_used_at(&self, fault: &Fault, sources: &Sources) -> bool {
        let texts = sources.holders(fault.span).into_iter().take(2).map(|holder| sources.written(holder));
        let Some(text) = texts.take_while(|text| text.len() <= Self::ONE_DECLARATION).last() else { return false };
        words(text).any(|word| self.has_id(word))
    }

    fn has_id(&self, name: &str) -> bool {
        let is_id =
            |before: &str| before.trim_end().strip_suffix(':').is_some_and(|key| key.trim_end().ends_with("\"id\""));
        self.text.match_indices(&format!("\"{name}\"")).any(|(at, _)| is_id(&self.text[..at]))
    }

    /// Whether it has the name as a key, a def's head, or the value of `id` or `as`.
    fn declares(&self, name: &str) -> bool {
        self.text.match_indices(&format!("\"{name}")).any(|(at, found)| {
            let (before, after) = (self.text[..at].trim_end(), &self.text[at + found.len()..]);
            let key = before.strip_suffix(':').map(str::trim_end);
            match after.strip_prefix('"') {
                Some(rest) if rest.trim_start().starts_with(':') => true,
                Some(_) => key.is_some_and(|key| key.ends_with("\"id\"") || key.ends_with("\"as\"")),
                None => after.starts_with('(') && key.is_none(),
            }
        })
    }
}
