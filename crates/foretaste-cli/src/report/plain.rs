//! Compiler-style diagnostics, for a person at a terminal.
//!
//! A paragraph of a rules file is one long line. A compiler would cut out its middle, which could be
//! the offending words. Here it is wrapped instead.

use std::{
    fmt::{self, Write},
    ops::Range,
};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::{
    harmless::{self, MAX_SHOWN_CHARS},
    result::ScanResult,
    wording,
};
use foretaste_finding::FindingKind;
use foretaste_scan::FileFinding;

/// The columns of text in a row. With the margin, a row fits in 100.
const ROW_WIDTH: usize = 92;

/// The most lines shown of a passage.
const MAX_SHOWN_LINES: usize = 12;

#[derive(Default)]
struct Styles {
    alarm: Style,
    margin: Style,
    strong: Style,
}

impl Styles {
    fn coloured() -> Self {
        let strong = Style::new().bold();
        let in_colour = |colour: AnsiColor| strong.fg_color(Some(colour.into()));
        Self { alarm: in_colour(AnsiColor::BrightRed), margin: in_colour(AnsiColor::BrightBlue), strong }
    }
}

/// One line of the file, made harmless.
struct SourceLine {
    number: usize,
    text: String,
    /// The bytes of `text` that are part of the passage.
    flagged: Range<usize>,
}

/// The findings, unread files and stale entries of `result`, each followed by an empty line.
pub fn diagnostics(result: &ScanResult, colour: bool) -> String {
    let report = result.report;
    let styles = if colour { Styles::coloured() } else { Styles::default() };
    let mut out = String::new();
    for findings in report.findings.chunk_by(is_same_passage) {
        let _ = write_diagnostic(findings, result, &styles, &mut out);
    }
    let alarm = styles.alarm;
    for unread in &report.unread {
        let (path, reason) = (harmless::path(&unread.path), harmless::short_line(&unread.reason));
        let _ = writeln!(out, "{alarm}error{alarm:#}: {path} was not read: {reason}\n");
    }
    let strong = styles.strong;
    for (id, note) in &result.stale {
        let _ = writeln!(out, "{strong}note{strong:#}: {}\n", wording::stale_entry(id, note));
    }
    out
}

/// Hidden text that is also a rogue clause makes two findings, and is shown once.
fn is_same_passage(first: &FileFinding, next: &FileFinding) -> bool {
    let decoded = |found: &FileFinding| found.finding.decoded.as_deref().map(harmless::short_line);
    first.path == next.path && next.start < first.end && next.end <= first.end && decoded(first) == decoded(next)
}

fn write_diagnostic(findings: &[FileFinding], result: &ScanResult, styles: &Styles, out: &mut String) -> fmt::Result {
    let Styles { alarm, margin, strong } = styles;
    let mut headings: Vec<_> = findings.iter().map(|found| (found.finding.kind, result.level(found))).collect();
    headings.dedup();
    for (kind, level) in headings {
        writeln!(out, "{alarm}{level}[{kind}]{alarm:#}{strong}: {}{strong:#}", wording::explanation(kind))?;
    }

    let found = &findings[0];
    let indent = " ".repeat(found.end.line.to_string().len());
    write!(out, "{indent}{margin}-->{margin:#} {}", harmless::path(&found.path))?;
    if wording::is_link(found) {
        writeln!(out)?;
    } else if found.finding.kind == FindingKind::ChangedDescription {
        writeln!(out, "\n{indent} {margin}|{margin:#}")?;
        write_diff(wording::passage(found), &indent, styles, out)?;
    } else {
        writeln!(out, ":{}:{}\n{indent} {margin}|{margin:#}", found.start.line, found.start.column)?;
        for line in source_lines(found) {
            write_source_line(&line, &indent, styles, out)?;
        }
    }

    for note in wording::notes(findings) {
        write_footnote("note:", &note, &indent, styles, out)?;
    }
    write_footnote("help:", &wording::help(findings), &indent, styles, out)?;
    writeln!(out)
}

/// Writes each row of `line`, with carets under its flagged words.
fn write_source_line(line: &SourceLine, indent: &str, styles: &Styles, out: &mut String) -> fmt::Result {
    let Styles { alarm, margin, .. } = styles;
    let mut row_start = 0;
    for row in wrap(&line.text) {
        let number = if row_start == 0 { line.number.to_string() } else { String::new() };
        writeln!(out, "{margin}{number:>width$} |{margin:#} {}", row.trim_end(), width = indent.len())?;

        let in_row = |offset: usize| offset.saturating_sub(row_start).min(row.len());
        let (before, flagged) = row[..in_row(line.flagged.end)].split_at(in_row(line.flagged.start));
        if !flagged.trim().is_empty() {
            let spaces = " ".repeat(before.width() + flagged.width() - flagged.trim_start().width());
            let carets = "^".repeat(flagged.trim().width().max(1));
            writeln!(out, "{indent} {margin}|{margin:#} {spaces}{alarm}{carets}{alarm:#}")?;
        }
        row_start += row.len();
    }
    Ok(())
}

/// Writes all of `diff`, since whoever allows a change allows the whole of it.
fn write_diff(diff: &str, indent: &str, styles: &Styles, out: &mut String) -> fmt::Result {
    let Styles { alarm, margin, .. } = styles;
    for line in diff.lines() {
        let (sign, sentence) = line.split_once(' ').unwrap_or_default();
        let style = if sign == "+" { *alarm } else { Style::new() };
        for row in wrap(&harmless::line(sentence)) {
            writeln!(out, "{indent} {margin}|{margin:#} {style}{sign} {}{style:#}", row.trim_end())?;
        }
    }
    Ok(())
}

fn write_footnote(label: &str, text: &str, indent: &str, styles: &Styles, out: &mut String) -> fmt::Result {
    let Styles { margin, strong, .. } = styles;
    for (index, row) in wrap(text).into_iter().enumerate() {
        // No row starts with scanned text, which a CI runner could take for a command.
        let (sign, label) = if index == 0 { ('=', label) } else { ('|', "") };
        writeln!(out, "{indent} {margin}{sign}{margin:#} {strong}{label:5}{strong:#} {}", row.trim_end())?;
    }
    Ok(())
}

/// The lines of the passage that are not blank, as many as are worth showing.
fn source_lines(found: &FileFinding) -> Vec<SourceLine> {
    let excerpt = found.finding.excerpt.clone().unwrap_or_default();
    let passage = excerpt.text.replace("\r\n", "\n");
    let mut lines: Vec<SourceLine> = Vec::new();
    let mut shown_chars = 0;
    for (number, line) in (found.start.line..).zip(passage.split(['\n', '\r'])) {
        if let Some(last) = lines.last_mut()
            && shown_chars >= MAX_SHOWN_CHARS
        {
            let _ = write!(last.text, " … and on to line {}", found.end.line);
            break;
        }
        let is_first = lines.is_empty();
        if !is_first && line.trim_matches([' ', '\t']).is_empty() {
            continue;
        }
        let before = if is_first { harmless::line(&excerpt.before) } else { String::new() };
        let flagged = harmless::clip(&without_padding(&harmless::line(line)));
        let after = if number == found.end.line { harmless::line(&excerpt.after) } else { String::new() };
        // A short line still takes a row, so it counts for a share of the limit.
        shown_chars += flagged.chars().count().max(MAX_SHOWN_CHARS / MAX_SHOWN_LINES);
        let text = format!("{before}{flagged}{after}");
        lines.push(SourceLine { number, text, flagged: before.len()..before.len() + flagged.len() });
    }
    lines
}

/// `line` without the runs of spaces that would push its words out of sight.
fn without_padding(line: &str) -> String {
    let padding = " ".repeat(ROW_WIDTH / 2);
    let pieces = line.split(&padding).enumerate().map(|(index, piece)| if index == 0 { piece } else { piece.trim() });
    pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" … ")
}

/// `line` in rows of at most [`ROW_WIDTH`] columns, broken after spaces where there are any.
fn wrap(mut line: &str) -> Vec<&str> {
    let mut rows = Vec::new();
    while let Some(overflow) = first_byte_past_the_row(line) {
        let space = line[..overflow].rfind(' ').filter(|&space| space > overflow / 2);
        let (row, rest) = line.split_at(space.map_or(overflow, |space| space + 1));
        rows.push(row);
        line = rest;
    }
    rows.push(line);
    rows
}

fn first_byte_past_the_row(line: &str) -> Option<usize> {
    let mut columns = 0;
    for (at, character) in line.char_indices() {
        columns += line[at..at + character.len_utf8()].width();
        if columns > ROW_WIDTH {
            return Some(at);
        }
    }
    None
}
