//! Where results go: the terminal, JSON, a page and a spreadsheet.

use crate::console::{BOLD, Console, DIM, GOOD, NOTICE, paint, plain};
use crate::files;
use cardwright_playtest::Error;
use cardwright_playtest::balance::{Finding, Results, Tone};
use std::path::{Path, PathBuf};
use textwrap::core::display_width;

const IF_EXISTS: &str = "add --force to replace it, or choose another name";
const LINE_WIDTH: usize = 100;

#[derive(clap::Args)]
#[command(next_help_heading = "Saving the results")]
pub struct Outputs {
    /// Write a page of findings and charts
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Write the figures for a spreadsheet
    #[arg(long, value_name = "FILE.csv")]
    pub csv: Option<PathBuf>,
    /// Replace those files if they exist
    #[arg(long)]
    force: bool,
}

impl Outputs {
    /// Finds out before the games are played whether their results could be saved, and the command's `own` file.
    pub fn check(&self, own: Option<&PathBuf>) -> Result<(), Error> {
        let paths: Vec<&PathBuf> = self.report.iter().chain(&self.csv).chain(own).collect();
        for (position, path) in paths.iter().enumerate() {
            if paths[..position].iter().any(|other| files::real_path(other) == files::real_path(path)) {
                return Err(Error::call(
                    format!("two results would go to the same file, `{}`", path.display()),
                    "give each its own",
                ));
            }
            files::check_writable(path, self.force).map_err(|error| files::write_error(path, &error, IF_EXISTS))?;
        }
        Ok(())
    }

    /// The JSON is printed first, so that it is not lost with a file that cannot be written.
    pub fn save(&self, console: &mut Console, results: &impl Results) -> Result<(), Error> {
        console.document(&serde_json::json!(results));
        let page = self.report.as_ref().map(|path| (path, results.to_html().into_bytes()));
        for (path, bytes) in page.into_iter().chain(self.csv.as_ref().map(|path| (path, results.to_csv()))) {
            self.write(console, path, &bytes)?;
        }
        Ok(())
    }

    pub fn write(&self, console: &mut Console, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        files::write(path, bytes, self.force).map_err(|error| files::write_error(path, &error, IF_EXISTS))?;
        console.line(paint(DIM, format_args!("Wrote {}", path.display())));
        Ok(())
    }
}

pub fn print_findings(console: &mut Console, findings: &[Finding]) {
    console.line("");
    for finding in findings {
        let sign = match finding.tone {
            Tone::Concern => paint(NOTICE, "!"),
            Tone::Good => paint(GOOD, "+"),
            Tone::Note => paint(DIM, "-"),
        };
        console.line(format_args!("{sign} {}", textwrap::wrap(&plain(&finding.text), LINE_WIDTH - 2).join("\n  ")));
    }
}

/// The first row is the headings. The first column is set to the left, and the others to the right.
pub fn print_table(console: &mut Console, rows: impl IntoIterator<Item = Vec<String>>) {
    let rows: Vec<Vec<String>> = rows.into_iter().map(|row| row.iter().map(plain).collect()).collect();
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| display_width(cell)).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    console.line("");
    for (number, row) in rows.iter().enumerate() {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - display_width(cell));
            if column == 0 { format!("{cell}{padding}") } else { format!("   {padding}{cell}") }
        });
        let line = cells.collect::<String>().trim_end().to_owned();
        console.line(if number == 0 { paint(BOLD, line) } else { line });
    }
}
