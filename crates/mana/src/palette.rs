//! Reading costs and abilities, such as `{2}{W/U}` and `{1}:{W}{W}|{U}`.

use super::{ANY_COLOUR, Ability, Batch, COLOURLESS, Colours, Demand, Mode, Pip, Price};
use smallvec::SmallVec;
use std::ops::Range;

/// The most modes of one ability: its alternatives, doubled by each fallback in its extra cost.
const MOST_MODES: usize = 256;
/// The most symbols in a cost or an alternative.
const MOST_SYMBOLS: usize = 64;

/// The labels of the colours.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    labels: Vec<String>,
    learns: bool,
}

/// Why a cost or an ability cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misread {
    pub message: String,
    pub hint: String,
    /// The bytes at fault.
    pub range: Range<usize>,
}

/// Part of the text that is being read, with no space around it.
#[derive(Clone, Copy)]
struct Piece<'a> {
    text: &'a str,
    start: usize,
}

impl<'a> Piece<'a> {
    fn new(text: &'a str, start: usize) -> Self {
        Piece { text: text.trim(), start: start + text.len() - text.trim_start().len() }
    }

    fn part(self, range: Range<usize>) -> Self {
        Piece::new(&self.text[range.clone()], self.start + range.start)
    }

    fn split(self, separator: char) -> impl Iterator<Item = Piece<'a>> {
        self.text.split(separator).scan(self.start, move |start, text| {
            let piece = Piece::new(text, *start);
            *start += text.len() + separator.len_utf8();
            Some(piece)
        })
    }

    fn inside_braces(self) -> Self {
        self.part(1..self.text.len() - 1)
    }

    fn is_number(self) -> bool {
        !self.text.is_empty() && self.text.bytes().all(|byte| byte.is_ascii_digit())
    }

    fn fault<T>(self, message: impl Into<String>, hint: impl Into<String>) -> Result<T, Misread> {
        Err(Misread { message: message.into(), hint: hint.into(), range: self.start..self.start + self.text.len() })
    }

    fn too_large<T>(self) -> Result<T, Misread> {
        self.fault("this is too much mana", format!("a cost has at most {} generic mana", u32::MAX))
    }

    /// Its symbols, each with its braces.
    fn symbols(mut self) -> Result<Vec<Piece<'a>>, Misread> {
        let mut symbols = Vec::new();
        while !self.text.is_empty() {
            let Some(inside) = self.text.strip_prefix('{') else {
                let stray = self.part(0..self.text.find('{').unwrap_or(self.text.len()));
                let hint = match stray.text {
                    "|" | "/" | "//" => "a cost has no alternatives; for one mana of either colour, write `{W/U}`",
                    _ => "put each symbol in braces, as in `{2}{W}{U/R}`",
                };
                return stray.fault(format!("`{}` is outside braces", stray.text), hint);
            };
            let end = 1 + inside.find(['{', '}']).unwrap_or(inside.len());
            if !self.text[end..].starts_with('}') {
                return self.part(0..end).fault("this symbol is not closed", "end it with `}`");
            }
            if symbols.len() == MOST_SYMBOLS {
                return self.fault("there are too many symbols", format!("write at most {MOST_SYMBOLS}"));
            }
            symbols.push(self.part(0..end + 1));
            self = self.part(end + 1..self.text.len());
        }
        Ok(symbols)
    }
}

impl Palette {
    /// The most colours, apart from colourless.
    pub const MOST_COLOURS: usize = Colours::BITS as usize - 1;

    /// A palette of these colours, which refuses any other. Each should have passed [`Palette::check_label`]; those
    /// past [`Palette::MOST_COLOURS`] are unknown to it.
    pub fn declared(labels: &[String]) -> Palette {
        Palette { labels: labels.iter().take(Self::MOST_COLOURS).cloned().collect(), learns: false }
    }

    /// A palette that takes each new label as a colour.
    pub fn open() -> Palette {
        Palette { labels: Vec::new(), learns: true }
    }

    /// Whether a colour may have this label.
    pub fn check_label(label: &str) -> Result<(), Misread> {
        let piece = Piece { text: label, start: 0 };
        if label.is_empty() || label.trim() != label || label.contains(['{', '}', '/', '|', ':', ',']) {
            let hint = "a colour's label has no space around it, and none of `{`, `}`, `/`, `|`, `:` and `,`";
            piece.fault(format!("`{label}` cannot be a colour"), hint)
        } else if label.chars().all(|it| it.is_numeric() || "+-.∞".contains(it)) {
            piece.fault(format!("`{label}` is a number, and cannot be a colour"), "give the colour a name")
        } else if matches!(label, "C" | "Any") {
            let hint = "`C` is colourless and `Any` is any colour, in every game: choose another label";
            piece.fault(format!("`{label}` is reserved"), hint)
        } else {
            Ok(())
        }
    }

    /// The colours that a label stands for, `C` and `Any` included.
    pub fn colour(&self, label: &str) -> Option<Colours> {
        match label {
            "C" => Some(COLOURLESS),
            "Any" => Some(ANY_COLOUR),
            _ => self.labels.iter().position(|known| known == label).map(|index| 2 << index),
        }
    }

    /// The symbol for one mana of any of these colours, such as `{W/U}`.
    pub fn symbol(&self, colours: Colours) -> String {
        let mut labels = if colours & COLOURLESS == 0 { vec![] } else { vec!["C"] };
        if colours & ANY_COLOUR == ANY_COLOUR {
            labels.push("Any");
        } else {
            let present = self.labels.iter().enumerate().filter(|(index, _)| colours & 2 << index != 0);
            labels.extend(present.map(|(_, label)| label.as_str()));
        }
        format!("{{{}}}", labels.join("/"))
    }

    /// Reads a cost in braces. An empty one is free. A plain number is refused, as it counts cards and not mana.
    pub fn price(&mut self, text: &str) -> Result<Price, Misread> {
        self.read_price(Piece::new(text, 0))
    }

    /// Reads `EXTRA COST:MANA`.
    pub fn ability(&mut self, text: &str) -> Result<Ability, Misread> {
        let whole = Piece::new(text, 0);
        let [cost, output] = whole.split(':').collect::<Vec<_>>()[..] else {
            let hint = "write the extra cost, if any, then `:` and the mana, as in `:{W}` or `{1}:{U}{U}`";
            return whole.fault("a mana ability needs exactly one `:`", hint);
        };
        if let Some(tap) = cost.symbols()?.iter().find(|symbol| symbol.text == "{T}" && self.colour("T").is_none())
            && !self.learns
        {
            return tap.fault("`{T}` is not written in a mana ability", "leave it out: tapping is implied");
        }
        let price = self.read_price(cost)?;
        let too_many = || whole.fault("this ability can be used in too many ways", "split it into several abilities");

        let mut extras = vec![(Demand { generic: price.generic.into(), ..Demand::default() }, 0)];
        for pip in price.pips {
            for index in 0..extras.len() {
                if let Some(generic) = pip.fallback {
                    let (mut extra, fallbacks) = extras[index].clone();
                    extra.generic += i64::from(generic);
                    extras.push((extra, fallbacks + 1));
                }
                extras[index].0.add(&Demand { generic: 0, pips: SmallVec::from_slice(&[pip.colours]) });
            }
            extras.sort();
            extras.dedup();
            if extras.len() > MOST_MODES {
                return too_many();
            }
        }

        let mut modes = SmallVec::new();
        for alternative in output.split('|') {
            let gives = self.read_output(alternative)?;
            let mode = |(extra, fallbacks): (Demand, u32)| Mode { extra, fallbacks, gives: gives.clone() };
            modes.extend(extras.iter().cloned().map(mode));
            if modes.len() > MOST_MODES {
                return too_many();
            }
        }
        Ok(Ability { modes })
    }

    fn read_price(&mut self, cost: Piece) -> Result<Price, Misread> {
        let mut price = Price::default();
        for symbol in cost.symbols()? {
            match self.read_symbol(symbol)? {
                (Some(generic), 0) => {
                    price.generic = price.generic.checked_add(generic).map_or_else(|| symbol.too_large(), Ok)?;
                }
                (Some(0), _) => return symbol.fault(format!("`{}` costs nothing", symbol.text), "leave it out"),
                _ if symbol.inside_braces().split('/').any(|part| part.text == "Any") => {
                    return symbol.fault("`{Any}` is mana that a source makes", "in a cost, write `{1}` for any mana");
                }
                (fallback, colours) => price.pips.push(Pip { colours, fallback }),
            }
        }
        Ok(price)
    }

    fn read_output(&mut self, alternative: Piece) -> Result<SmallVec<[Batch; 2]>, Misread> {
        let mut gives: SmallVec<[Batch; 2]> = SmallVec::new();
        for symbol in alternative.symbols()? {
            let (None, colours) = self.read_symbol(symbol)? else {
                let hint = "write a symbol for each mana: `{C}{C}` is two colourless, and `{Any}` is one of any colour";
                return symbol.fault("a source cannot make generic mana", hint);
            };
            match gives.iter_mut().find(|batch| batch.colours == colours) {
                Some(batch) => batch.count += 1,
                None => gives.push(Batch { colours, count: 1 }),
            }
        }
        if gives.is_empty() {
            return alternative.fault("this makes no mana", "write the mana after the `:`, as in `:{W}` or `:{W}|{U}`");
        }
        Ok(gives)
    }

    /// The symbol's number, if any, and its colours.
    fn read_symbol(&mut self, symbol: Piece) -> Result<(Option<u32>, Colours), Misread> {
        let (mut number, mut colours) = (None, 0);
        for part in symbol.inside_braces().split('/') {
            if part.text.is_empty() {
                let hint = "write a number, a colour or a choice, as in `{2}`, `{W}`, `{W/U}` or `{2/W}`";
                return symbol.fault(format!("something is missing from `{}`", symbol.text), hint);
            } else if !part.is_number() {
                colours |= self.read_colour(part)?;
            } else if number.is_none() {
                number = Some(part.text.parse().or_else(|_| part.too_large())?);
            } else {
                let hint = "digits are generic mana, and never a colour: write one number, as in `{2}` or `{2/W}`";
                return symbol.fault(format!("`{}` has two numbers", symbol.text), hint);
            }
        }
        Ok((number, colours))
    }

    fn read_colour(&mut self, label: Piece) -> Result<Colours, Misread> {
        if let Some(colours) = self.colour(label.text) {
            return Ok(colours);
        }
        if label.text.chars().all(|it| it.is_numeric() || "+-.∞".contains(it)) {
            let hint = "generic mana is written with the digits 0 to 9, as in `{2}`";
            return label.fault(format!("`{}` is not a whole number of mana", label.text), hint);
        }
        Self::check_label(label.text).or_else(|misread| label.fault(misread.message, misread.hint))?;
        if !self.learns {
            return label.fault(format!("unknown colour `{}`", label.text), self.hint_for(label.text));
        }
        if self.labels.len() == Self::MOST_COLOURS {
            return label.fault("there are too many colours", format!("use at most {}", Self::MOST_COLOURS));
        }
        self.labels.push(label.text.to_owned());
        Ok(1 << self.labels.len())
    }

    fn hint_for(&self, label: &str) -> String {
        let mut known = self.labels.iter().map(String::as_str).chain(["C", "Any"]);
        if let Some(known) = known.find(|known| known.to_lowercase() == label.to_lowercase()) {
            return format!("did you mean `{known}`? Letter case matters");
        }
        let half = label.strip_prefix(['h', 'H']).is_some_and(|rest| self.colour(&rest.to_uppercase()).is_some());
        let colours = self.labels.iter().map(|label| format!("`{label}`, ")).collect::<String>();
        match label {
            "X" | "Y" | "Z" => {
                "a cost has no variables: write a number, or give the action a pick and an `amount`".into()
            }
            "P" => "a symbol cannot be paid with life: give the action another cost part with a `tracker`".into(),
            "T" | "Q" => {
                "tapping and untapping are not mana: give the action another cost part with an `effect`".into()
            }
            _ if half => "there is no half mana: write a whole one".into(),
            _ => format!("write one of {colours}`C`, or add `{label}` to the game's `colours`"),
        }
    }
}
