//! One instruction in words.

use super::names::Names;
use crate::Program;
use crate::expr::{Arithmetic, Op, Type};
use crate::ids::{EventId, ExprId, MenuId, PropertyId};
use crate::instr::{Duration, End, Instr, MoveCards, Operand, PHASE_SCOPE, ROUND_SCOPE, Sight, Slot, TURN_SCOPE};
use crate::value::NONE;

/// The distinct ids of a menu's actions.
pub(super) fn menu(program: &Program, menu: MenuId) -> String {
    let mut ids: Vec<&str> = Vec::new();
    for &action in &program.menus[menu].actions {
        if !ids.contains(&program.actions[action].name.as_str()) {
            ids.push(&program.actions[action].name);
        }
    }
    format!("an action ({})", ids.join(", "))
}

/// A new event, as `hit(player: me, amount: 2)`.
pub(super) fn details(names: &Names, event: EventId, details: ExprId) -> String {
    let parts = names.program.exprs[details].args.iter().enumerate().skip(1);
    let parts: Vec<String> =
        parts.map(|(at, part)| format!("{}: {}", names.event_part(event, at), names.expr(part))).collect();
    format!("{}({})", names.event(event), parts.join(", "))
}

fn duration(duration: Duration) -> &'static str {
    match duration {
        Duration::Phase => "the end of the phase",
        Duration::Turn => "the end of the turn",
        Duration::Round => "the end of the round",
        Duration::OwnNextTurn => "my next turn",
        Duration::Game => "the end of the game",
    }
}

fn remark(applies: bool, text: &str) -> &str {
    if applies { text } else { "" }
}

/// An operand that is worked out for each card, which it reads as temp 0.
fn for_each_card(names: &Names, operand: Operand) -> String {
    let Operand::Expr(id) = operand else { return names.operand(operand) };
    let (names, card) = names.with_member(0, [&names.program.exprs[id]].into_iter());
    if card == "it" { names.by_id(id) } else { format!("|{card}| {}", names.by_id(id)) }
}

fn add(names: &Names, tracker: &str, amount: Operand) -> String {
    let loss = match amount {
        Operand::Const(amount) if amount < 0 => Some((-amount).to_string()),
        Operand::Expr(id) => {
            let amount = &names.program.exprs[id];
            let is_negated = amount.op == Op::Arithmetic(Arithmetic::Subtract) && amount.args[0].constant() == Some(0);
            is_negated.then(|| names.expr(&amount.args[1]))
        }
        _ => None,
    };
    loss.map_or_else(
        || format!("add {} to {tracker}", names.operand(amount)),
        |loss| format!("take {loss} from {tracker}"),
    )
}

/// What it does, leaving out where it jumps and what it contains.
pub(super) fn instruction(names: &Names, instr: &Instr) -> String {
    let program = names.program;
    let of = |operand: &Operand| names.operand(*operand);
    let named = |slot: &Option<Slot>| slot.map(|slot| format!(", as {}", names.slot(slot))).unwrap_or_default();
    let type_of = |property: &PropertyId| &program.properties[*property].ty;
    match instr {
        Instr::Store { slot, value } => format!("{} = {}", names.slot(*slot), of(value)),
        Instr::StoreInEvent { position: 0, .. } => "cancel the event".into(),
        Instr::StoreInEvent { event, position, value } => {
            let part = names.event_in(*event).map_or(position.to_string(), |event| names.event_part(event, *position));
            format!("change event.{part} to {}", of(value))
        }
        Instr::Jump(_) | Instr::JumpUnless { .. } | Instr::Next { .. } => "jump".into(),
        Instr::Call { routine, .. } | Instr::Push { routine, .. } => {
            format!("call {}", program.routines[*routine].name)
        }
        Instr::Return(value) => value.as_ref().map_or("return".into(), |value| format!("return {}", of(value))),
        Instr::Script(script) => {
            let script = &program.scripts[*script];
            let mut calls: Vec<&str> = script.calls.iter().map(|call| call.name.as_str()).collect();
            calls.sort_unstable();
            calls.dedup();
            let place = script.lines.first().map_or("", |(_, place)| place);
            format!("run the script at {place}{}{}", remark(!calls.is_empty(), ", which calls "), calls.join(", "))
        }

        Instr::Set { property, subject, value, .. } => {
            format!("set {} to {}", names.tracker(*property, *subject), names.typed_operand(*value, type_of(property)))
        }
        Instr::Add { property, subject, amount, reason } => {
            let reason =
                if *reason == NONE { String::new() } else { format!(", for {}", names.value(*reason, &Type::Nothing)) };
            add(names, &names.tracker(*property, *subject), *amount) + reason.as_str()
        }
        Instr::Reset { property, value } => {
            format!("reset every {} to {}", names.property(*property), names.value(*value, type_of(property)))
        }

        Instr::Move(MoveCards { cards, whole, to, end, moved, .. }) => {
            let cards = match whole {
                Some((zone, true)) => names.every(*zone),
                _ => of(cards),
            };
            let end = end.map_or("", |end| if end == End::Top { "the top of " } else { "the bottom of " });
            format!("move {cards} to {end}{}{}", for_each_card(names, *to), named(moved))
        }
        Instr::Draw { from, to, count, deal, moved } => {
            let verb = if *deal { "deal" } else { "draw" };
            format!("{verb} {} from {} to {}{}", of(count), of(from), of(to), named(moved))
        }
        Instr::Swap(card, other) => format!("swap {} with {}", of(card), of(other)),
        Instr::Shuffle(zone) => format!("shuffle {}", of(zone)),
        Instr::Create { kinds, count, to, created, as_tokens, owned, .. } => {
            let (count, tokens) = (for_each_card(names, *count), remark(*as_tokens, " as tokens"));
            format!(
                "create {count} of each of {} in {}{tokens}{}{}",
                of(kinds),
                of(to),
                remark(*owned, " for me"),
                named(created)
            )
        }
        Instr::Flip(cards) => format!("flip {}", of(cards)),
        Instr::Remove(cards) => format!("remove {} from the game", of(cards)),
        Instr::Reveal { cards, to, whether: None, .. } => format!("reveal {} to {}", of(cards), of(to)),
        Instr::Reveal { cards, to, whether: Some(test), of_any: true, .. } => {
            format!("tell {} whether, for any of {}, {}", of(to), of(cards), of(&Operand::Expr(*test)))
        }
        Instr::RevealTracker { property, subject, to } => {
            format!("reveal {} to {}", names.tracker(*property, *subject), of(to))
        }
        Instr::SetVisibility { zone, to } => {
            let viewers = match to {
                Sight::Public => "everyone".into(),
                Sight::Owner => "its owner".into(),
                Sight::Others => "all but its owner".into(),
                Sight::Hidden => "nobody".into(),
                Sight::Players(players) => of(players),
            };
            format!("let {viewers} see {} from now on", of(zone))
        }
        Instr::Reveal { cards, to, whether: Some(test), .. } => {
            format!("tell {}, of each of {}, whether {}", of(to), of(cards), of(&Operand::Expr(*test)))
        }
        Instr::Copy { card, of: original } => format!("make {} a copy of {}", of(card), of(original)),
        Instr::Arrange { .. } => "arrange the cards".into(),

        Instr::Ask { menu: id, by: Some(by), .. } => format!("ask {}, in my place, for {}", of(by), menu(program, *id)),
        Instr::AskPlans { menu: id, players } => {
            format!("have each of {} plan a secret turn, each move {}", of(players), menu(program, *id))
        }
        Instr::FollowPlan { found, .. } => format!("make my next planned move; {} = there was one", names.slot(*found)),
        Instr::Poll { by, answer, .. } => format!("ask {} for {}", of(by), names.slot(*answer)),
        Instr::Counter(None) => "counter the top of the stack".into(),
        Instr::Counter(Some(card)) => format!("counter the newest effect of {}", of(card)),
        Instr::RunTrigger(name) => format!("run my trigger {}", names.slot(*name)),
        Instr::Ask { menu: id, .. } => format!("ask me for {}", menu(program, *id)),
        Instr::AskAll { menu: id, players, .. } => format!("ask {} at once for {}", of(players), menu(program, *id)),
        Instr::AskReaction { menu: id, event, .. } => {
            format!("ask me to react to {} with {}", names.slot(*event), menu(program, *id))
        }
        Instr::Choose { by, look, .. } => {
            format!("{}ask {}", remark(*look, "show the candidates, and "), by.as_ref().map_or("chance".into(), of))
        }
        Instr::RunAbility { card, slot, .. } => {
            format!("run {}'s ability {}", of(card), program.outline.ability_flags[*slot].0)
        }

        Instr::Replace { slot, .. } => format!("apply replacements to {}", names.slot(*slot)),
        Instr::Compete { event, .. } => format!("apply the chosen replacement of {}", names.event(*event)),
        Instr::Conclude(_) => "carry out the event".into(),
        Instr::Resolve => "resolve the top of the stack".into(),
        Instr::Resolved => "take it off the stack".into(),
        Instr::Emit { event, details: Operand::Expr(id) } => {
            format!("queue the triggers of {}", details(names, *event, *id))
        }
        Instr::Emit { details, .. } => format!("queue the triggers of {}", of(details)),
        Instr::Attach { host, until, once, .. } => {
            let host = if *host == Operand::Const(NONE) { String::new() } else { format!(" to {}", of(host)) };
            format!("attach{host} until {}{}:", duration(*until), remark(*once, ", for one use"))
        }
        Instr::Expire(until) => format!("end what lasts until {}", duration(*until)),
        Instr::Settle => "settle".into(),

        Instr::BeginTurn { .. } => "begin my turn".into(),
        Instr::Advance(0) => "me = the player who was named to go next, if any".into(),
        Instr::Advance(step) => format!("me = the next player{}", remark(*step < 0, ", counter-clockwise")),
        Instr::End(PHASE_SCOPE) => "end the phase".into(),
        Instr::End(TURN_SCOPE) => "end the turn".into(),
        Instr::End(ROUND_SCOPE) => "end the round".into(),
        Instr::End(phase) => format!("end the phase {}", names.value(*phase, &Type::Nothing)),
        Instr::ResumeEnd(_) => "go on ending anything outer that was ended".into(),
        Instr::Eliminate { players, reason } => format!("eliminate {}, for {}", of(players), of(reason)),
        Instr::EndGame { winners, reason, .. } => format!("end the game, won by {}, for {}", of(winners), of(reason)),

        Instr::Log(_, template) => format!("log {}", names.template(template)),
        Instr::Reach(goal) => format!("reach {}", program.goals[*goal]),
    }
}
