//! The graph of the instructions that hold the phases: what play can reach, and which repetitions it can leave.

use super::survey::{Changes, Effect, Fact, SiteId, Survey, Trend, reached};
use crate::declare::all_phases;
use cardwright_format::definition::{Phase, Repeat};
use cardwright_ir::explain::{Section, Topic};
use cardwright_ir::ids::{ActionId, MenuId, RoutineId};
use cardwright_ir::instr::{Instr, Operand, Routine, TURN_SCOPE};
use cardwright_ir::program::{ACTIVE, PHASE, TURN};
use cardwright_ir::value::Value;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::Reversed;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// An instruction of a routine.
type Step = (RoutineId, usize);

/// Where a triggered phase goes by ending the phase, turn or round that it interrupted.
const OUTSIDE: usize = usize::MAX;

pub struct Stage<'s> {
    pub phase: &'s Phase,
    pub site: SiteId,
    pub routine: RoutineId,
    pub code: Range<usize>,
    /// Its first instruction after `when` has held.
    body: usize,
    /// The instructions that it repeats until something stops it.
    pub repeated: Option<Range<usize>>,
}

pub struct FlowGraph<'s> {
    survey: &'s Survey<'s>,
    /// Outer phases first.
    pub stages: Vec<Stage<'s>>,
    graph: DiGraphMap<Step, ()>,
    reached: BTreeSet<Step>,
    /// For each scope that something ends, the sites that may do so.
    enders: BTreeMap<Value, BTreeSet<SiteId>>,
    /// The sites that always end a scope, or with None the game.
    always_ends: BTreeMap<SiteId, Option<Value>>,
}

impl<'s> FlowGraph<'s> {
    pub fn of(survey: &'s Survey<'s>) -> FlowGraph<'s> {
        let program = survey.program;
        let notes = program.outline.routines.iter_enumerated();
        let sections: BTreeMap<&str, (RoutineId, &Section)> = notes
            .flat_map(|(routine, notes)| {
                notes.sections.iter().map(move |section| (section.id.as_str(), (routine, section)))
            })
            .filter(|(_, (_, section))| section.topic == Topic::Phase)
            .collect();
        let stage = |phase: &'s Phase| {
            let &(routine, section) = sections.get(phase.id.as_str())?;
            let (code, compiled) = (section.code.clone(), &program.routines[routine]);
            let body = code.clone().find(|&at| matches!(compiled.code[at], Instr::Set { property: PHASE, .. }))?;
            let repeated = repeated(phase, compiled, code.clone());
            Some(Stage { phase, site: survey.facts.phases[phase.id.as_str()], routine, code, body, repeated })
        };
        let stages = all_phases(&survey.compiler.definition.flow.phases).into_iter().filter_map(stage).collect();
        let (graph, found, enders, always_ends) = Default::default();
        let mut course = FlowGraph { survey, stages, graph, reached: found, enders, always_ends };
        course.find_enders();
        for routine in BTreeSet::from_iter(course.stages.iter().map(|stage| stage.routine)) {
            course.connect(routine);
        }
        course.drop_idle_exits();
        let mut evaluator = survey.evaluator();
        let triggered =
            program.watchers.iter().filter(|it| evaluator.guess(&program.exprs[it.condition]).values.may_hold());
        let roots = triggered.map(|watcher| (watcher.routine, 0)).chain([(program.main, 0)]);
        course.reached = reached(&course.graph, roots.filter(|&root| course.graph.contains_node(root)));
        course
    }

    /// Whether play comes to where the phase stands, be it then skipped or not.
    pub fn comes_to(&self, stage: &Stage<'_>) -> bool {
        self.reached.contains(&(stage.routine, stage.code.start))
    }

    pub fn enters(&self, stage: &Stage<'_>) -> bool {
        self.reached.contains(&(stage.routine, stage.body))
    }

    /// Whether a second round can begin.
    pub fn repeats(&self) -> bool {
        let main = self.survey.program.main;
        let jump = self.survey.program.routines[main].code.iter().rposition(|instr| matches!(instr, Instr::Jump(_)));
        jump.is_some_and(|jump| self.reached.contains(&(main, jump)))
    }

    /// Whether nothing but the end of the game can stop its repetitions.
    pub fn is_endless(&self, stage: &Stage<'_>) -> bool {
        let Some(repeated) = stage.repeated.as_ref().filter(|_| self.enters(stage)) else { return false };
        let steps = || repeated.clone().map(|at| (stage.routine, at)).filter(|step| self.reached.contains(step));
        steps().any(|step| self.graph.contains_edge(step, (stage.routine, repeated.start)))
            && steps().flat_map(|step| self.graph.neighbors(step)).all(|(_, next)| repeated.contains(&next))
    }

    /// Whether a player is asked to act in it, and no action can ever be taken.
    pub fn is_stuck(&self, stage: &Stage<'_>) -> bool {
        let (code, inner) = (&self.survey.program.routines[stage.routine].code, self.inside(stage));
        let own = stage.code.clone().filter(|at| !inner.iter().any(|inner| inner.code.contains(at)));
        own.filter(|&at| self.reached.contains(&(stage.routine, at))).any(|at| match code[at] {
            Instr::Ask { menu, may_skip: false, .. } | Instr::AskAll { menu, may_skip: false, .. } => {
                self.offered(menu).next().is_none()
            }
            _ => false,
        })
    }

    pub fn inside(&self, stage: &Stage<'_>) -> Vec<&Stage<'s>> {
        let is_inside = |other: &&Stage<'_>| {
            other.site != stage.site && other.routine == stage.routine && stage.code.contains(&other.code.start)
        };
        self.stages.iter().filter(is_inside).collect()
    }

    pub fn scopes_ended_by(&self, site: SiteId) -> impl Iterator<Item = Value> {
        self.enders.iter().filter(move |(_, sites)| sites.contains(&site)).map(|(scope, _)| *scope)
    }

    /// The sites that can run while a phase repeats, apart from the phases themselves.
    pub fn sites_during(&self, stage: &Stage<'_>) -> BTreeSet<SiteId> {
        let facts = &self.survey.facts;
        let phases = self.inside(stage).into_iter().map(|inner| inner.site).chain([stage.site]);
        reached(&facts.sites, phases.flat_map(|phase| facts.sites.neighbors(phase)).chain([facts.anytime]))
    }

    /// What can be done between one repetition and the next.
    pub fn during(&self, stage: &Stage<'_>) -> Vec<&'s Fact> {
        let (sites, repeated) = (self.sites_during(stage), stage.repeated.clone().unwrap_or_default());
        let is_during = |fact: &&Fact| match fact.routine == stage.routine {
            true => repeated.contains(&fact.position),
            false => sites.contains(&fact.site),
        };
        self.survey.facts.all.iter().filter(is_during).collect()
    }

    pub fn changes_during(&self, stage: &Stage<'_>) -> Changes<'s> {
        let mut changes = Changes::of(self.survey.program, self.during(stage));
        changes.me = self.goes_round(stage) || !stage.phase.phases.is_empty();
        changes.players_go_out |= !self.survey.compiler.definition.flow.loss_conditions.is_empty();
        changes.trackers.extend([ACTIVE, TURN].map(|counter| (counter, Trend::EITHER)));
        changes
    }

    pub fn repeats_any(&self, stage: &Stage<'_>, test: impl Fn(&Instr) -> bool) -> bool {
        self.survey.program.routines[stage.routine].code[stage.repeated.clone().unwrap_or_default()].iter().any(test)
    }

    pub fn goes_round(&self, stage: &Stage<'_>) -> bool {
        self.repeats_any(stage, |instr| matches!(instr, Instr::Advance(_) | Instr::AskAll { .. } | Instr::Resolve))
    }

    fn offered(&self, menu: MenuId) -> impl Iterator<Item = ActionId> + use<'s> {
        let survey = self.survey;
        survey.program.menus[menu]
            .actions
            .iter()
            .copied()
            .filter(|action| !survey.facts.impossible_actions.contains(action))
    }

    fn find_enders(&mut self) {
        let facts = &self.survey.facts;
        let phase_code = BTreeSet::from_iter(self.stages.iter().map(|stage| stage.routine));
        let mut direct: BTreeMap<Value, Vec<SiteId>> = BTreeMap::new();
        for fact in facts.all.iter().filter(|fact| fact.is_possible()) {
            let scope = match fact.deed {
                Effect::End(scope) => Some(scope),
                // The turn of a player who is out ends by itself.
                Effect::Eliminate => Some(TURN_SCOPE),
                Effect::EndGame => None,
                _ => continue,
            };
            let is_flow = phase_code.contains(&fact.routine);
            let target = scope.and_then(|scope| self.end_of((fact.routine, fact.position), scope)).filter(|_| is_flow);
            match (target, scope) {
                (Some(target), _) => drop(self.graph.add_edge((fact.routine, fact.position), target, ())),
                (None, Some(scope)) => direct.entry(scope).or_default().push(fact.site),
                (None, None) => {}
            }
            if !is_flow && fact.is_certain() && !matches!(fact.deed, Effect::Eliminate) {
                self.always_ends.entry(fact.site).or_insert(scope);
            }
        }
        self.enders =
            direct.into_iter().map(|(scope, sites)| (scope, reached(Reversed(&facts.sites), sites))).collect();
    }

    /// Where ending a scope leads, if that scope is open.
    fn end_of(&self, (routine, position): Step, wanted: Value) -> Option<Step> {
        let mut open =
            self.survey.program.routines[routine].scopes.iter().filter(|it| (it.start..it.end).contains(&position));
        open.find(|scope| scope.kind == wanted || scope.name == wanted).map(|scope| (routine, scope.end))
    }

    /// Where the scopes that a site may end lead.
    fn ends(&self, step: Step, site: SiteId) -> Vec<usize> {
        self.scopes_ended_by(site).filter_map(|scope| self.leaving(step, scope)).collect()
    }

    fn leaving(&self, step: Step, scope: Value) -> Option<usize> {
        self.end_of(step, scope).map(|(_, end)| end).or((step.0 != self.survey.program.main).then_some(OUTSIDE))
    }

    fn connect(&mut self, routine: RoutineId) {
        let facts = &self.survey.facts;
        for (position, instr) in self.survey.program.routines[routine].code.iter().enumerate() {
            let (step, next) = ((routine, position), position + 1);
            let targets = match *instr {
                Instr::Jump(to) => vec![to],
                Instr::JumpUnless { to, .. } => {
                    let truth = &facts.tests[&step];
                    [truth.may_hold().then_some(next), truth.may_fail().then_some(to)].into_iter().flatten().collect()
                }
                Instr::Next { done, .. } => vec![next, done],
                Instr::End(scope) => match self.leaving(step, scope) {
                    Some(OUTSIDE) => vec![OUTSIDE, next],
                    end => vec![end.unwrap_or(next)],
                },
                Instr::EndGame { .. } | Instr::Return(_) => Vec::new(),
                Instr::Ask { menu, may_skip, skipped, .. } => {
                    self.after_asking(step, menu, may_skip.then_some(skipped))
                }
                Instr::AskAll { menu, may_skip, .. } => self.after_asking(step, menu, may_skip.then_some(next)),
                Instr::FollowPlan { menu, .. } => self.after_asking(step, menu, Some(next)),
                Instr::RunAbility { slot, .. } => [self.ends(step, facts.ability_slots[slot]), vec![next]].concat(),
                Instr::Settle => [self.ends(step, facts.anytime), vec![next]].concat(),
                _ => vec![next],
            };
            self.graph.extend(targets.into_iter().map(|target| (step, (routine, target))));
        }
    }

    fn after_asking(&self, step: Step, menu: MenuId, skipped: Option<usize>) -> Vec<usize> {
        let sites: Vec<SiteId> =
            self.offered(menu).filter_map(|it| self.survey.facts.actions.get(&it).copied()).collect();
        let goes_on = |site: &SiteId| match self.always_ends.get(site) {
            Some(Some(scope)) => self.end_of(step, *scope).is_none(),
            Some(None) => false,
            None => true,
        };
        // A phase with no action to take has its own warning, which is enough.
        let next = (sites.is_empty() || sites.iter().any(goes_on)).then_some(step.1 + 1);
        sites.iter().flat_map(|&site| self.ends(step, site)).chain(next).chain(skipped).collect()
    }

    /// An `until` is no way out if nothing that happens in the phase can make it true.
    fn drop_idle_exits(&mut self) {
        let (program, mut idle) = (self.survey.program, Vec::new());
        for stage in &self.stages {
            let Some(repeated) = &stage.repeated else { continue };
            let changes = self.changes_during(stage);
            for at in repeated.clone() {
                if let Instr::JumpUnless { condition: Operand::Expr(goes_on), to } =
                    program.routines[stage.routine].code[at]
                    && !repeated.contains(&to)
                    && self.survey.facts.tests[&(stage.routine, at)].may_hold()
                    && !changes.trend(&program.exprs[goes_on]).falls
                {
                    idle.push(((stage.routine, at), (stage.routine, to)));
                }
            }
        }
        idle.into_iter().for_each(|(from, to)| _ = self.graph.remove_edge(from, to));
    }
}

/// The widest loop that the phase itself makes. Those of its effects and inner phases have places of their own.
fn repeated(phase: &Phase, routine: &Routine, code: Range<usize>) -> Option<Range<usize>> {
    let is_open =
        matches!(*phase.repeat?, Repeat::Loop | Repeat::InTurns | Repeat::UntilHandsEmpty | Repeat::UntilEndedByPlayer);
    let own = code.clone().filter(|&at| is_open && routine.spans[at] == routine.spans[code.start]);
    let loops = own.filter_map(|at| match routine.code[at] {
        Instr::Jump(top) if top <= at && !matches!(routine.code[top], Instr::Next { .. }) => Some(top..at + 1),
        _ => None,
    });
    loops.max_by_key(Range::len)
}
