//! The designer's `cards.css`, with the fonts and pictures that it names put into it.
//!
//! The page's content security policy is what stops a fetch. This says where one is, so that it does not fail unnoticed.

use super::edition::{Edition, data_address};
use cardwright_format::definition::image_type;
use cardwright_format::{Fault, SourceKind, Sources, Span};
use cardwright_playtest::Error;
use cssparser::{ParseError, Parser, Token};
use std::ops::Range;

const FILE: &str = "cards.css";
const MAX_BYTES: usize = 64 << 20;

/// A place at which a style sheet names another file.
enum Reference {
    Import,
    /// With whether it is a whole `url(…)`, and not just a string.
    Address(String, bool),
}

pub fn read(game: &Edition<'_>) -> Result<String, Error> {
    let Some(text) = game.optional_text(FILE)? else { return Ok(String::new()) };
    let mut references = Vec::new();
    find_references(&mut Parser::new(&text), false, &mut references);

    let mut sources = Sources::default();
    let file = sources.add(&game.path(FILE), text.clone(), SourceKind::Text);
    let (mut whole, mut copied, mut faults) = (String::new(), 0, Vec::new());
    for (place, reference) in references {
        let embedded = match reference {
            Reference::Import => Err("a style sheet may not import another".to_owned()),
            Reference::Address(address, _) if address.starts_with("data:") || address.starts_with('#') => continue,
            Reference::Address(..) if whole.len() > MAX_BYTES => {
                Err(format!("with its files, the style sheet comes to over {} MB", MAX_BYTES >> 20))
            }
            Reference::Address(address, is_whole) => {
                embed(game, &address).map(|data| if is_whole { format!("url({data})") } else { format!("\"{data}\"") })
            }
        };
        match embedded {
            Ok(embedded) => {
                whole.extend([&text[copied..place.start], &embedded]);
                copied = place.end;
            }
            Err(message) => {
                let hint = "a style sheet fetches nothing: put each font and picture in the game's folder, and name it by its path";
                faults.push(sources.locate(&Fault::error("style-fetches", Span::new(file, place), message).hint(hint)));
            }
        }
    }
    if faults.is_empty() { Ok(whole + &text[copied..]) } else { Err(Error::Faults(faults)) }
}

fn embed(game: &Edition<'_>, path: &str) -> Result<String, String> {
    if path.contains(':') || path.starts_with(['/', '\\']) || path.split(['/', '\\']).any(|part| part == "..") {
        return Err(format!("`{path}` is outside the game's folder"));
    }
    let ending = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    let font = ["woff2", "woff", "ttf", "otf"].contains(&ending.as_str()).then(|| format!("font/{ending}"));
    let media_type = font.as_deref().or(image_type(path)).ok_or_else(|| format!("`{path}` is no font or picture"))?;
    let bytes = game.read(path.trim_start_matches("./")).map_err(|error| format!("cannot read `{path}`: {error}"))?;
    Ok(data_address(media_type, &bytes))
}

fn find_references(parser: &mut Parser<'_>, strings_are_addresses: bool, found: &mut Vec<(Range<usize>, Reference)>) {
    loop {
        parser.skip_whitespace();
        let start = parser.position().byte_index();
        let Ok(token) = parser.next().cloned() else { return };
        let place = start..parser.position().byte_index();
        let takes_addresses = match token {
            Token::AtKeyword(name) if name.eq_ignore_ascii_case("import") => {
                // Its address would be a second fault.
                let _ = parser.next();
                found.push((place, Reference::Import));
                continue;
            }
            Token::UnquotedUrl(address) => {
                found.push((place, Reference::Address(address.to_string(), true)));
                continue;
            }
            Token::QuotedString(address) if strings_are_addresses => {
                found.push((place, Reference::Address(address.to_string(), false)));
                continue;
            }
            Token::Function(name) => {
                let name = name.to_ascii_lowercase();
                name == "url" || name == "src" || name.split('-').any(|word| word == "image")
            }
            Token::ParenthesisBlock | Token::SquareBracketBlock | Token::CurlyBracketBlock => false,
            _ => continue,
        };
        // The browser judges the syntax.
        let _ = parser.parse_nested_block(|inner| {
            find_references(inner, takes_addresses, found);
            Ok::<_, ParseError<()>>(())
        });
    }
}
