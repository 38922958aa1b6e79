//! The colours of mana, the costs and abilities that cards print, and the cards that can pay.

use crate::context::{Compiler, Scope, source_span};
use cardwright_format::{Node, NodeKind, Span};
use cardwright_ir::expr::{Expr, Type};
use cardwright_ir::mana::{Charge, Sources};
use cardwright_ir::value::{NONE, Tag, Value};
use cardwright_mana::{Misread, Palette};

/// A set of colours is the bits of one number, of which colourless takes the first.
const MOST_COLOURS: usize = super::MOST_IN_A_SET - 1;
const MOST_KINDS_OF_SOURCE: usize = 16;

impl Compiler<'_> {
    pub(super) fn declare_colours(&mut self) {
        self.program.mana.cost_domain = self.domain("mana cost", []);
        self.program.mana.ability_domain = self.domain("mana ability", []);
        self.colour_domain = self.domain("colour of mana", []);
        self.extend_domain(self.colour_domain, "C");
        let mut labels = Vec::new();
        for colour in self.definition.economy.mana.iter().flat_map(|mana| &mana.colours) {
            if self.position_in(self.colour_domain, colour).is_some() {
                continue;
            }
            if let Err(misread) = Palette::check_label(colour) {
                self.complain("bad-mana", colour.span, misread.message, misread.hint);
            } else if labels.len() == MOST_COLOURS {
                let message = format!("there are more than {MOST_COLOURS} colours");
                return self.complain("too-many-values", colour.span, message, "use fewer");
            }
            self.extend_domain(self.colour_domain, colour);
            labels.push(colour.value.clone());
        }
        self.palette = Palette::declared(&labels);
    }

    fn misread<T>(&mut self, text: Span, mut misread: Misread) -> Option<T> {
        if self.definition.economy.mana.is_none() {
            misread.hint = "declare the colours and sources in `economy.mana`".into();
        }
        let span = self.sources_of(text).map_or(text, |sources| sources.within(text, misread.range));
        self.error("bad-mana", span, misread.message, misread.hint)
    }

    /// The symbol of a cost that is written out, or none.
    pub fn mana_cost(&mut self, node: &Node) -> Option<Value> {
        let text = match &node.kind {
            NodeKind::Null => return Some(NONE),
            NodeKind::String(text) => text.trim().to_owned(),
            NodeKind::Integer(number) if *number >= 0 => number.to_string(),
            _ => {
                let message = format!("expected a mana cost, but this is {}", node.describe());
                return self.error("wrong-type", node.span, message, "write it like \"{2}{W}\", or as a plain number");
            }
        };
        let domain = self.program.mana.cost_domain;
        if self.position_in(domain, &text).is_none() {
            let written = node.as_str().unwrap_or(&text);
            let charge = text.parse().map(Charge::Plain).or_else(|_| self.palette.price(written).map(Charge::Symbols));
            let charge = charge.map_or_else(|misread| self.misread(node.span, misread), Some)?;
            self.program.mana.charges.push(charge);
            self.extend_domain(domain, &text);
        }
        Some(self.symbol(&text))
    }

    /// The symbol of a card's mana abilities, or none.
    pub(super) fn mana_abilities(&mut self, node: &Node) -> Option<Value> {
        let nodes = match &node.kind {
            NodeKind::Null => &[],
            NodeKind::Array(items) => &items[..],
            _ => std::slice::from_ref(node),
        };
        let read = |node: &Node| {
            let Some(text) = node.as_str() else {
                let message = format!("expected a mana ability, but this is {}", node.describe());
                return self.error("wrong-type", node.span, message, "write it like \":{W}\" or \"{1}:{U}{U}\"");
            };
            self.palette.ability(text).map_or_else(|misread| self.misread(node.span, misread), Some)
        };
        let abilities = nodes.iter().map(read).collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>()?;
        if abilities.is_empty() {
            return Some(NONE);
        }
        let text = nodes.iter().filter_map(Node::as_str).collect::<Vec<_>>().join(", ");
        if self.position_in(self.program.mana.ability_domain, &text).is_none() {
            self.program.mana.abilities.push(abilities);
            self.extend_domain(self.program.mana.ability_domain, &text);
        }
        Some(self.symbol(&text))
    }

    /// Symbols as a set of colours. Each that they could be must be a colour, or it would silently count for nothing.
    pub fn colours(&mut self, symbols: Expr) -> Option<Expr> {
        if let Type::Symbol(Some(domain)) | Type::SymbolSet(domain) = crate::emit::member_type(&symbols) {
            let (domain, colours) = (&self.program.domains[domain], &self.program.domains[self.colour_domain]);
            if let Some(&stray) =
                domain.values.iter().find(|&&symbol| colours.position(Tag::Symbol.of(symbol)).is_none())
            {
                let message =
                    format!("a `{}` can be `{}`, which is no colour of mana", domain.name, self.program.symbols[stray]);
                return self.error("bad-mana", source_span(symbols.span), message, "add it to `economy.mana.colours`");
            }
        }
        self.coerce(symbols, &Type::SymbolSet(self.colour_domain))
    }

    pub fn mana_sources(&mut self) {
        for source in self.definition.economy.mana.iter().flat_map(|mana| &mana.sources) {
            if self.program.mana.sources.len() == MOST_KINDS_OF_SOURCE {
                let message = format!("there are more than {MOST_KINDS_OF_SOURCE} entries in `sources`");
                return self.complain("too-many-values", source.span, message, "join those that have the same effect");
            }
            self.in_scope(Scope::new(self.place(source.span)), |this| {
                let cards = this.typed(&source.from, &Type::Card.list());
                let (gives, count) = this.about_it(Type::Card, |this| {
                    let is_printed =
                        |this: &Self, gives: &Expr| gives.ty == Type::Symbol(Some(this.program.mana.ability_domain));
                    let gives = this.expression(&source.gives);
                    let gives = gives
                        .and_then(|gives| if is_printed(this, &gives) { Some(gives) } else { this.colours(gives) });
                    (gives, this.typed_or(&source.count, this.integer(1)))
                });
                // After a fault the entry still keeps its place, so that its effect is checked.
                let [cards, gives, count] = [cards, gives, count].map(|expr| this.expr_id(expr.unwrap_or(this.none())));
                this.program.mana.sources.push(Sources { cards, gives, count });
            });
        }
    }
}
