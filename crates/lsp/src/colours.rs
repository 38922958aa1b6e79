//! Colouring inside expressions, as the protocol's semantic tokens.

use crate::file::File;
use cardwright_compiler::Lexeme;
use cardwright_compiler::recorder::Kind;
use cardwright_format::Span;
use lsp_types::{Position, SemanticToken, SemanticTokenType as Colour};

/// Themes have colours only for the standard types.
pub const LEGEND: [Colour; 12] = [
    Colour::NAMESPACE,
    Colour::PROPERTY,
    Colour::VARIABLE,
    Colour::PARAMETER,
    Colour::FUNCTION,
    Colour::METHOD,
    Colour::MACRO,
    Colour::TYPE,
    Colour::ENUM_MEMBER,
    Colour::NUMBER,
    Colour::KEYWORD,
    Colour::OPERATOR,
];

fn of_name(kind: &Kind) -> Colour {
    match kind {
        Kind::Zone | Kind::Deck => Colour::NAMESPACE,
        Kind::Tracker | Kind::Field => Colour::PROPERTY,
        Kind::Param | Kind::Table => Colour::VARIABLE,
        Kind::Local | Kind::EffectParam(_) => Colour::PARAMETER,
        Kind::Def | Kind::Action | Kind::Ability => Colour::FUNCTION,
        Kind::BuiltIn => Colour::METHOD,
        Kind::Effect | Kind::Verb => Colour::MACRO,
        Kind::Type | Kind::Subtype | Kind::Behaviour => Colour::TYPE,
        Kind::Card | Kind::Phase | Kind::Value(_) => Colour::ENUM_MEMBER,
    }
}

fn of_lexeme(lexeme: Lexeme) -> Colour {
    match lexeme {
        Lexeme::Number => Colour::NUMBER,
        Lexeme::Symbol => Colour::ENUM_MEMBER,
        Lexeme::Keyword => Colour::KEYWORD,
        Lexeme::Operator => Colour::OPERATOR,
    }
}

pub fn colours(file: &File) -> Vec<SemanticToken> {
    let lexemes = file
        .index()
        .into_iter()
        .flat_map(|(index, number)| index.lexemes.range(Span::new(number, 0..0)..Span::new(number + 1, 0..0)));
    let names = file.names().iter().map(|name| (name.bytes.clone(), of_name(&name.entity.kind)));
    let mut coloured = Vec::from_iter(names.chain(lexemes.map(|(span, &lexeme)| (span.bytes(), of_lexeme(lexeme)))));
    coloured.sort_by_key(|(bytes, _)| bytes.start);

    // Tokens may not overlap or span lines, and each is placed from the start of the one before.
    let (mut tokens, mut last_start, mut last_end) = (Vec::new(), Position::default(), Position::default());
    for (bytes, colour) in coloured {
        let lsp_types::Range { start, end } = file.text.range(&bytes);
        if start >= last_end && start < end && start.line == end.line {
            tokens.push(SemanticToken {
                delta_line: start.line - last_start.line,
                delta_start: start.character - if start.line == last_start.line { last_start.character } else { 0 },
                length: end.character - start.character,
                token_type: LEGEND.iter().position(|known| *known == colour).unwrap_or_default() as u32,
                token_modifiers_bitset: 0,
            });
            (last_start, last_end) = (start, end);
        }
    }
    tokens
}
