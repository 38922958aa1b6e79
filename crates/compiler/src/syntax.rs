//! The parser of one-line expressions. Operators and their precedence are rhai's.

use crate::recorder::CURSOR;
use cardwright_ir::value::MAX_INTEGER;
use std::ops::Range;

const MAX_DEPTH: usize = 60;
const MAX_TOKENS: usize = 2_000;

/// Longest first, so that `<=` is not read as `<`.
const PUNCTUATION: [&str; 28] = [
    "..=", "..", "==", "!=", "<=", ">=", "&&", "||", "<", ">", "+", "-", "*", "/", "%", "!", "(", ")", "[", "]", "{",
    "}", ",", ".", "|", ";", "=", "&",
];

#[derive(Debug, Clone, PartialEq)]
pub struct Syntax {
    pub form: Form,
    pub range: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    Integer(i64),
    Bool(bool),
    Symbol(String),
    Name(String),
    List(Vec<Syntax>),
    Not(Box<Syntax>),
    Binary(&'static str, Box<[Syntax; 2]>),
    If(Box<[Syntax; 3]>),
    Let(String, Box<[Syntax; 2]>),
    Closure(String, Box<Syntax>),
    Index(Box<[Syntax; 2]>),
    /// `f(x, y)`, `x.f(y)` or `x.f`, with the range of the name.
    Call(String, Range<usize>, Vec<Syntax>),
}

#[derive(Debug, PartialEq)]
pub struct SyntaxError {
    pub message: String,
    pub hint: &'static str,
    pub range: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
enum Token {
    Integer(i64),
    Symbol(String),
    Word(String),
    Mark(&'static str),
    End,
}

type Parsed<T> = Result<T, SyntaxError>;

fn fail<T>(range: Range<usize>, message: impl Into<String>, hint: &'static str) -> Parsed<T> {
    Err(SyntaxError { message: message.into(), hint, range })
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_') && text.chars().all(is_name_letter)
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn tokens(text: &str) -> Parsed<Vec<(Token, Range<usize>)>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let range = |length: usize| start..start + length;
        let word = &rest[..rest.find(|letter| !is_name_letter(letter)).unwrap_or(rest.len())];
        let (token, length) = if first.is_ascii_digit() {
            let after = &rest[word.len()..];
            if after.starts_with('.') && after[1..].starts_with(|next: char| next.is_ascii_digit()) {
                return fail(range(word.len() + 2), "numbers are whole", "for 1.5 times x, write `x * 3 / 2`");
            }
            match word.replace('_', "").parse::<i64>() {
                Ok(number) if number <= MAX_INTEGER => (Token::Integer(number), word.len()),
                _ if word.chars().all(|digit| digit.is_ascii_digit()) => {
                    return fail(range(word.len()), "this number is too large", "numbers go up to 2^53");
                }
                _ => {
                    return fail(
                        range(word.len()),
                        format!("`{word}` is not a number"),
                        "put a symbol in quotes, as in '2C'",
                    );
                }
            }
        } else if !word.is_empty() {
            (Token::Word(word.to_owned()), word.len())
        } else if let '\'' | '"' | '`' = first {
            let Some(length) = rest[1..].find(first) else {
                return fail(range(rest.len()), "this quote is never closed", "end the symbol with the same quote");
            };
            (Token::Symbol(rest[1..=length].to_owned()), length + 2)
        } else if let Some(mark) = PUNCTUATION.iter().find(|mark| rest.starts_with(**mark)) {
            (Token::Mark(mark), mark.len())
        } else {
            let hint = match first {
                '‘' | '’' | '“' | '”' => "use straight quotes: 'like this'",
                '?' | ':' => "to choose between two values, write `if a { b } else { c }`",
                '–' | '—' | '−' => "write a plain `-`; word processors change it",
                '≥' => "write `>=`",
                '≤' => "write `<=`",
                '≠' => "write `!=`",
                '×' => "write `*`",
                '÷' => "write `/`",
                '…' => "write a range with two full stops, as in `0..5`",
                _ => "put a symbol in quotes: 'like this'",
            };
            return fail(range(first.len_utf8()), format!("`{first}` has no meaning in an expression"), hint);
        };
        if tokens.len() == MAX_TOKENS {
            return fail(range(length), "the expression is too long", "split it into `defs`");
        }
        tokens.push((token, range(length)));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

/// What an editor colours a token as, if it is no name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lexeme {
    Number,
    Symbol,
    Keyword,
    Operator,
}

pub fn lexemes(text: &str) -> impl Iterator<Item = (Range<usize>, Lexeme)> + use<> {
    tokens(text).unwrap_or_default().into_iter().filter_map(|(token, range)| match token {
        Token::Integer(_) => Some((range, Lexeme::Number)),
        Token::Symbol(_) => Some((range, Lexeme::Symbol)),
        Token::Mark(_) => Some((range, Lexeme::Operator)),
        Token::Word(word) => {
            matches!(&*word, "if" | "else" | "let" | "in" | "true" | "false").then_some((range, Lexeme::Keyword))
        }
        Token::End => None,
    })
}

/// An expression that an editor's cursor has left unfinished is read up to there, as if all that is open were closed.
pub fn parse(text: &str) -> Parsed<Syntax> {
    parse_all(text, false).or_else(|error| {
        let Some(at) = text.find(CURSOR) else { return Err(error) };
        let typed = &text[..at + CURSOR.len()];
        let closed =
            ["", "'", "\"", "`"].into_iter().find_map(|quote| parse_all(&format!("{typed}{quote}"), true).ok());
        closed.ok_or(error)
    })
}

fn parse_all(text: &str, is_unfinished: bool) -> Parsed<Syntax> {
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, depth: 0, is_unfinished };
    let syntax = parser.body()?;
    if *parser.peek() == Token::End { Ok(syntax) } else { parser.unexpected("an operator or the end") }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    depth: usize,
    is_unfinished: bool,
}

impl Parser<'_> {
    fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    fn start(&self) -> usize {
        self.tokens[self.next].1.start
    }

    fn since(&self, start: usize, form: Form) -> Syntax {
        Syntax { form, range: start..self.tokens[self.next - 1].1.end }
    }

    fn is_next(&self, ahead: usize, wanted: &str) -> bool {
        match self.tokens.get(self.next + ahead) {
            Some((Token::Mark(mark), _)) => *mark == wanted,
            Some((Token::Word(word), _)) => word == wanted,
            _ => false,
        }
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let found = self.is_next(0, wanted);
        self.next += usize::from(found);
        found
    }

    fn is_cut_off(&self) -> bool {
        self.is_unfinished && *self.peek() == Token::End
    }

    fn expect(&mut self, wanted: &str) -> Parsed<()> {
        if self.eat(wanted) || self.is_cut_off() { Ok(()) } else { self.unexpected(&format!("`{wanted}`")) }
    }

    fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        let range = self.tokens[self.next].1.clone();
        let found = &self.text[range.clone()];
        let hint = match found {
            "=" => "to compare, write `==`",
            "and" | "&" => "for \"and\", write `&&`",
            "or" | "|" => "for \"or\", write `||`",
            _ if self.next > 0 && self.tokens[self.next - 1].0 == Token::Word("not".into()) => "for \"not\", write `!`",
            _ if wanted == "`else`" => "an `if` gives a value either way: `if a { b } else { c }`",
            "" => "finish the expression, and close each bracket",
            _ => "check the brackets and operators before this",
        };
        let found = if found.is_empty() { "the expression ends".to_owned() } else { format!("found `{found}`") };
        fail(range, format!("expected {wanted}, but {found}"), hint)
    }

    fn word(&mut self) -> Parsed<String> {
        let Token::Word(word) = self.peek().clone() else { return self.unexpected("a name") };
        self.next += 1;
        Ok(word)
    }

    fn deeper(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<Syntax>) -> Parsed<Syntax> {
        if self.depth == MAX_DEPTH {
            return fail(
                self.tokens[self.next].1.clone(),
                "the expression is too deeply nested",
                "split it into `defs`",
            );
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Any `let`s, then a value.
    fn body(&mut self) -> Parsed<Syntax> {
        let start = self.start();
        if !self.eat("let") {
            return self.binary(0);
        }
        let name = self.word()?;
        self.expect("=")?;
        let value = self.binary(0)?;
        self.expect(";")?;
        let body = self.deeper(Self::body)?;
        Ok(self.since(start, Form::Let(name, Box::new([value, body]))))
    }

    fn operator(&self) -> Option<(&'static str, u8)> {
        let operator = match self.peek() {
            _ if self.is_next(0, "in") => "in",
            _ if self.is_next(0, "!") && self.is_next(1, "in") => "!in",
            Token::Mark(mark) => mark,
            _ => return None,
        };
        let tightness = match operator {
            "||" => 1,
            "&&" => 2,
            "==" | "!=" => 3,
            "in" | "!in" => 4,
            "<" | "<=" | ">" | ">=" => 5,
            ".." | "..=" => 6,
            "+" | "-" => 7,
            "*" | "/" | "%" => 8,
            _ => return None,
        };
        Some((operator, tightness))
    }

    fn binary(&mut self, looser: u8) -> Parsed<Syntax> {
        let start = self.start();
        let mut left = self.deeper(Self::unary)?;
        while let Some((operator, tightness)) = self.operator().filter(|(_, tightness)| *tightness > looser) {
            self.next += if operator == "!in" { 2 } else { 1 };
            let right = self.binary(tightness)?;
            left = self.since(start, Form::Binary(operator, Box::new([left, right])));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Syntax> {
        let start = self.start();
        if self.eat("!") {
            let operand = self.deeper(Self::unary)?;
            return Ok(self.since(start, Form::Not(Box::new(operand))));
        }
        if self.eat("-") {
            let zero = self.since(start, Form::Integer(0));
            let operand = self.deeper(Self::unary)?;
            let form = match operand.form {
                Form::Integer(number) => Form::Integer(-number),
                _ => Form::Binary("-", Box::new([zero, operand])),
            };
            return Ok(self.since(start, form));
        }
        let mut value = self.primary()?;
        loop {
            let form = if self.eat(".") {
                let range = self.tokens[self.next].1.clone();
                let (name, mut args) = (self.word()?, vec![value]);
                if self.eat("(") {
                    args.extend(self.items(")")?);
                }
                Form::Call(name, range, args)
            } else if self.eat("[") {
                let key = self.binary(0)?;
                self.expect("]")?;
                Form::Index(Box::new([value, key]))
            } else {
                return Ok(value);
            };
            value = self.since(start, form);
        }
    }

    fn items(&mut self, close: &str) -> Parsed<Vec<Syntax>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.binary(0)?);
            if !self.eat(",") {
                return self.expect(close).map(|()| items);
            }
        }
        Ok(items)
    }

    fn braced(&mut self) -> Parsed<Syntax> {
        self.expect("{")?;
        let body = self.body()?;
        self.expect("}").map(|()| body)
    }

    fn primary(&mut self) -> Parsed<Syntax> {
        let (token, range) = self.tokens[self.next].clone();
        if self.is_cut_off() {
            return Ok(Syntax { form: Form::Integer(0), range });
        }
        if token == Token::Mark("{") {
            return self.braced();
        }
        if !matches!(token, Token::Integer(_) | Token::Symbol(_) | Token::Word(_) | Token::Mark("(" | "[" | "|")) {
            return self.unexpected("a value");
        }
        self.next += 1;
        let form = match token {
            Token::Integer(number) => Form::Integer(number),
            Token::Symbol(symbol) => Form::Symbol(symbol),
            Token::Word(word) if word == "true" || word == "false" => Form::Bool(word == "true"),
            Token::Word(word) if word == "if" => {
                let (condition, then) = (self.binary(0)?, self.braced()?);
                self.expect("else")?;
                let otherwise = if self.is_next(0, "if") { self.deeper(Self::primary)? } else { self.braced()? };
                Form::If(Box::new([condition, then, otherwise]))
            }
            Token::Word(word) => match self.eat("(") {
                true => Form::Call(word, range.clone(), self.items(")")?),
                false => Form::Name(word),
            },
            Token::Mark("[") => Form::List(self.items("]")?),
            Token::Mark("|") => {
                let name = self.word()?;
                self.expect("|")?;
                Form::Closure(name, Box::new(self.binary(0)?))
            }
            _ => {
                let inner = self.body()?;
                self.expect(")")?;
                inner.form
            }
        };
        Ok(self.since(range.start, form))
    }
}
