//! A page of the manual, as its sections, blocks of code, tables and links.

use crate::end_to_end::support::ROOT;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::fs;
use std::path::Path;

pub struct Page {
    /// From the project's root.
    pub path: String,
    pub sections: Vec<Section>,
    pub links: Vec<String>,
}

/// What stands between one heading and the next.
#[derive(Default)]
pub struct Section {
    pub anchor: String,
    /// What is in backticks, outside tables.
    pub code: Vec<String>,
    pub blocks: Vec<Block>,
    pub rows: Vec<Row>,
}

pub struct Block {
    pub language: String,
    pub text: String,
}

/// A row of a table's body.
#[derive(Default)]
pub struct Row(pub Vec<Cell>);

#[derive(Default)]
pub struct Cell {
    pub column: String,
    pub text: String,
    pub code: Vec<String>,
}

impl Page {
    pub fn all() -> Vec<Page> {
        let names = fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().file_name());
        let paths = names.map(|name| format!("docs/{}", name.display())).filter(|path| path.ends_with(".md"));
        paths.chain(["README.md".to_owned()]).map(|path| Page::read(&path)).collect()
    }

    pub fn read(path: &str) -> Page {
        Page::parse(path, &fs::read_to_string(format!("{ROOT}/{path}")).unwrap())
    }

    pub fn parse(path: &str, markdown: &str) -> Page {
        let mut page = Page { path: path.to_owned(), sections: vec![Section::default()], links: Vec::new() };
        // The text and the code since the present heading, block, cell or paragraph began.
        let (mut text, mut code) = (String::new(), Vec::new());
        let (mut language, mut header, mut row) = (String::new(), Row::default(), Row::default());
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            let section = page.sections.last_mut().unwrap();
            match event {
                Event::Start(Tag::Heading { .. } | Tag::TableCell) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    language = if let CodeBlockKind::Fenced(name) = kind { name.to_string() } else { String::new() };
                    text.clear();
                }
                Event::Start(Tag::Table(_)) => header = Row::default(),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    let values = html.split("src=\"").skip(1).chain(html.split("href=\"").skip(1));
                    page.links.extend(values.filter_map(|rest| rest.split('"').next()).map(str::to_owned));
                }
                Event::Text(more) => text.push_str(&more),
                Event::Code(more) => {
                    text.push_str(&more);
                    code.push(more.to_string());
                }
                Event::End(TagEnd::Heading(_)) => {
                    let anchor = page.new_anchor(&text);
                    page.sections.push(Section { anchor, code: std::mem::take(&mut code), ..Section::default() });
                }
                Event::End(TagEnd::CodeBlock) => {
                    section.blocks.push(Block { language: language.clone(), text: text.clone() });
                }
                Event::End(TagEnd::TableCell) => {
                    let column = header.0.get(row.0.len()).map(|cell| cell.text.clone()).unwrap_or_default();
                    row.0.push(Cell { column, text: text.clone(), code: std::mem::take(&mut code) });
                }
                Event::End(TagEnd::TableHead) => header = std::mem::take(&mut row),
                Event::End(TagEnd::TableRow) => section.rows.push(std::mem::take(&mut row)),
                Event::End(TagEnd::Paragraph | TagEnd::Item) => section.code.append(&mut code),
                _ => {}
            }
        }
        page
    }

    /// The anchor that GitHub gives a heading.
    fn new_anchor(&self, heading: &str) -> String {
        let plain = heading.to_lowercase().replace(' ', "-");
        let plain: String = plain.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect();
        let numbered = (1..).map(|number| format!("{plain}-{number}"));
        std::iter::once(plain.clone()).chain(numbered).find(|anchor| self.section(anchor).is_none()).unwrap()
    }

    /// The file's name, without its folder and `.md`.
    pub fn name(&self) -> &str {
        Path::new(&self.path).file_stem().unwrap().to_str().unwrap()
    }

    pub fn section(&self, anchor: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.anchor == anchor)
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sections.iter().flat_map(|section| &section.blocks)
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.sections.iter().flat_map(|section| &section.rows)
    }
}

impl Block {
    /// The block's examples. After a blank line, card text in a comment begins another.
    pub fn examples(&self) -> Vec<String> {
        let mut parts = self.text.split("\n\n// \"");
        parts.next().map(str::to_owned).into_iter().chain(parts.map(|rest| format!("// \"{rest}"))).collect()
    }
}

impl Row {
    pub fn cell(&self, column: &str) -> Option<&Cell> {
        self.0.iter().find(|cell| cell.column == column)
    }

    pub fn code(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flat_map(|cell| &cell.code)
    }
}
