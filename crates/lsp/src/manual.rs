//! The manual's words for built-in names.

/// The rows of the manual's tables that explain a name and give an example of it.
pub struct Manual(Vec<Row>);

struct Row {
    names: Vec<String>,
    markdown: String,
}

impl Manual {
    /// Reads the tables of these pages that have a column "Card text".
    pub fn new(pages: &[&str]) -> Self {
        let (mut rows, mut column) = (Vec::new(), None);
        for line in pages.iter().flat_map(|page| page.lines()) {
            let cells: Vec<String> =
                line.replace("\\|", "\0").split('|').skip(1).map(|it| it.trim().replace('\0', "|")).collect();
            match column {
                _ if !line.starts_with('|') => column = None,
                None => column = cells.iter().position(|cell| cell == "Card text"),
                Some(column) => rows.extend(Row::read(&cells, column)),
            }
        }
        Self(rows)
    }

    pub(crate) fn describe(&self, name: &str) -> Option<String> {
        let rows = self.0.iter().filter(|row| row.names.iter().any(|known| known == name));
        Some(Vec::from_iter(rows.map(|row| row.markdown.as_str())).join("\n\n")).filter(|words| !words.is_empty())
    }
}

impl Row {
    /// Its first cell has the names, and after any colon what they mean.
    fn read(cells: &[String], column: usize) -> Option<Self> {
        let (meaning, [card_text, example, ..]) = (cells.first()?, cells.get(column..)?) else { return None };
        let written = meaning.split(": ").next()?.split('`').skip(1).step_by(2);
        let names = written.filter_map(|code| code.split('(').next()).map(str::to_owned).collect();
        Some(Self { names, markdown: format!("{}\n\n{card_text} is {example}", without_links(meaning)) })
    }
}

/// The manual's links lead to pages that an editor does not have.
fn without_links(markdown: &str) -> String {
    let mut text = markdown.to_owned();
    while let Some(middle) = text.find("](")
        && let (Some(start), Some(length)) = (text[..middle].rfind('['), text[middle..].find(')'))
    {
        text.replace_range(middle..=middle + length, "");
        text.remove(start);
    }
    text
}
