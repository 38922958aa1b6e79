//! Graphs as Mermaid and as DOT. Nodes go by number, so an author's names stand only in labels, where they are escaped.

use super::{Edge, Graph, Kind, Node, Topic, wrapped};

const INK: &str = "#1f2430";
const LINE: &str = "#6b7280";
const SUSPECT: &str = "#c62828";

impl Topic {
    fn title(self) -> &'static str {
        match self {
            Topic::Flow => "Flow",
            Topic::Cards => "Card movement",
            Topic::Triggers => "Triggers",
        }
    }

    fn id(self, node: usize) -> String {
        format!("{}{node}", format!("{self:?}").to_lowercase())
    }
}

impl Kind {
    fn colour(self) -> &'static str {
        match self {
            Kind::Mark | Kind::Cause => "#ffffff",
            Kind::Phase | Kind::Rule => "#dbeafe",
            Kind::AutomaticPhase => "#eef0f3",
            Kind::Ending | Kind::Event => "#fef3c7",
            Kind::PublicZone => "#dcfce7",
            Kind::PrivateZone => "#dbeafe",
            Kind::HiddenZone => "#d8dbe2",
        }
    }

    fn is_round(self) -> bool {
        matches!(self, Kind::Mark | Kind::Ending | Kind::Event)
    }
}

impl Graph {
    fn children(&self, outer: Option<usize>) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |&node| self.nodes[node].inside == outer)
    }

    /// A phase with inner phases is a box round itself and them.
    fn write_nodes(&self, outer: Option<usize>, lines: &mut Vec<String>, syntax: &Syntax) {
        for number in self.children(outer) {
            let (id, is_box) = (self.of.id(number), self.children(Some(number)).next().is_some());
            lines.extend(is_box.then(|| (syntax.open)(&format!("{id}_box"), "")));
            lines.push((syntax.node)(&id, &self.nodes[number]));
            self.write_nodes(Some(number), lines, syntax);
            lines.extend(is_box.then(|| syntax.close.to_owned()));
        }
    }
}

struct Syntax {
    open: fn(&str, &str) -> String,
    close: &'static str,
    node: fn(&str, &Node) -> String,
    edge: fn(&str, &str, &Edge) -> String,
}

/// Several graphs stand side by side, each in a box with its title.
fn body(graphs: &[Graph], syntax: &Syntax) -> String {
    let mut lines = Vec::new();
    for graph in graphs {
        let is_boxed = graphs.len() > 1;
        lines.extend(is_boxed.then(|| (syntax.open)(&format!("{}_all", graph.of.id(0)), graph.of.title())));
        graph.write_nodes(None, &mut lines, syntax);
        lines
            .extend(graph.edges.iter().map(|edge| (syntax.edge)(&graph.of.id(edge.from), &graph.of.id(edge.to), edge)));
        lines.extend(is_boxed.then(|| syntax.close.to_owned()));
    }
    lines.iter().flat_map(|line| line.lines()).map(|line| format!("  {line}\n")).collect()
}

fn lines_of(texts: &[String], escape: fn(&str) -> String) -> Vec<String> {
    texts.iter().flat_map(|text| wrapped(text)).map(|line| escape(&line)).collect()
}

/// A name in bold over its notes. Both languages take these two tags.
fn label(node: &Node, escape: fn(&str) -> String) -> String {
    let name = lines_of(std::slice::from_ref(&node.name), escape).into_iter().map(|line| format!("<b>{line}</b>"));
    name.chain(lines_of(&node.notes, escape)).collect::<Vec<_>>().join("<br/>")
}

pub fn to_mermaid(graphs: &[Graph]) -> String {
    let syntax = Syntax {
        open: |id, title| {
            let title = if title.is_empty() { " " } else { title };
            format!("subgraph {id}[\"{title}\"]\ndirection TB\nstyle {id} fill:#fafafa,stroke:#c4c8d0,color:{INK}")
        },
        close: "end",
        node: |id, node| {
            let (open, close) = if node.kind.is_round() { ("([", "])") } else { ("[", "]") };
            let (fill, stroke) =
                (node.kind.colour(), if node.is_suspect { format!("{SUSPECT},stroke-width:3px") } else { LINE.into() });
            format!(
                "{id}{open}\"{} \"{close}\nstyle {id} fill:{fill},color:{INK},stroke:{stroke}",
                label(node, mermaid_text)
            )
        },
        edge: |from, to, edge| {
            let (arrow, text) = (if edge.is_occasional { "-.->" } else { "-->" }, lines_of(&edge.labels, mermaid_text));
            if text.is_empty() {
                format!("{from} {arrow} {to}")
            } else {
                format!("{from} {arrow}|\"{}\"| {to}", text.join("<br/>"))
            }
        },
    };
    // Mermaid would wrap the lines again, and narrower.
    format!("flowchart TB\n  %%{{init: {{\"flowchart\": {{\"wrappingWidth\": 400}}}}}}%%\n{}", body(graphs, &syntax))
}

/// Mermaid reads HTML, Markdown, icons, formulas and some of its own keywords inside a quoted label.
fn mermaid_text(text: &str) -> String {
    let escape = |(at, letter): (usize, char)| {
        let (before, after) = (&text[..at], &text[at + letter.len_utf8()..]);
        let is_plain = match letter {
            '_' => before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric),
            ' ' => !before.ends_with("direction"),
            // These would begin a list or a heading.
            '.' | ')' | '-' | '+' | '=' => !before.chars().all(|digit| digit.is_ascii_digit()),
            ',' | '\'' | '(' | '!' | '?' | '/' | '…' | '·' => true,
            // Mermaid marks its own escapes with this ligature.
            'ﬂ' => false,
            _ => letter.is_alphanumeric(),
        };
        if is_plain { letter.to_string() } else { format!("#{};", u32::from(letter)) }
    };
    text.char_indices().map(escape).collect()
}

pub fn to_dot(graphs: &[Graph]) -> String {
    let syntax = Syntax {
        open: |id, title| format!("subgraph cluster_{id} {{\nlabel=\"{title}\"; style=rounded; color=\"#c4c8d0\";"),
        close: "}",
        node: |id, node| {
            let style = if node.kind.is_round() { "filled,rounded" } else { "filled" };
            let mark = if node.is_suspect { format!(", color=\"{SUSPECT}\", penwidth=3") } else { String::new() };
            format!(
                "{id} [label=<{} >, style=\"{style}\", fillcolor=\"{}\"{mark}];",
                label(node, dot_text),
                node.kind.colour()
            )
        },
        edge: |from, to, edge| {
            let text = lines_of(&edge.labels, dot_text);
            let keys = [
                (!text.is_empty()).then(|| format!("label=< {} >", text.join(" <br/> "))),
                edge.is_occasional.then(|| "style=dashed".into()),
            ];
            format!("{from} -> {to} [{}];", keys.into_iter().flatten().collect::<Vec<_>>().join(", "))
        },
    };
    let font = format!("fontname=\"Helvetica\", fontcolor=\"{INK}\"");
    let head = format!(
        "  graph [{font}, fontsize=16, nodesep=0.4];\n  node [{font}, fontsize=12, shape=box, margin=\"0.16,0.08\", color=\"{LINE}\"];\n  \
         edge [{font}, fontsize=10, color=\"{LINE}\"];"
    );
    format!("digraph game {{\n{head}\n{}}}\n", body(graphs, &syntax))
}

/// For an HTML-like label, in which Graphviz still expands `\N` and its like.
fn dot_text(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' | '<' | '>' | '"' | ']' => format!("&#{};", u32::from(letter)),
        '\\' => "\\\\".into(),
        // XML has no way to write these.
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}
