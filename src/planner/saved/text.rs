//! Writes and reads the text of stored wisdom.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::error::{ensure, error};
use crate::{Error, Result};

const HEADER: &str = "wgfft wisdom ";
const VERSION: &str = "1";

/// Each entry is listed under the name of its problem.
pub type Entries = BTreeMap<String, Entry>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// The time that has been allowed for measuring.
    pub budget: Duration,
    /// The names of all the choices of the fastest plan.
    pub choices: Vec<String>,
}

/// A line without the spaces around it, and its number in the text.
type Line<'a> = (usize, &'a str);

/// Returns one section, which holds the entries of one device.
pub fn write(device: &str, entries: &Entries) -> String {
    let mut text = format!("{HEADER}{VERSION}\ndevice {device}\n");
    for (problem, Entry { budget, choices }) in entries {
        let (seconds, nanoseconds) = (budget.as_secs(), budget.subsec_nanos());
        text += &format!("\nproblem {problem}\n    budget {seconds}.{nanoseconds:09}\n");
        text.extend(choices.iter().map(|choice| format!("    choice {choice}\n")));
    }
    format!("{text}\n{}\n", checksum_line(&lines(&text)))
}

/// Checks every section of the text, and returns the entries of those for this device.
pub fn read(device: &str, text: &str) -> Result<Entries> {
    let lines = lines(text);
    ensure!(!lines.is_empty(), InvalidArgument, "the wisdom is empty");
    let mut entries = Entries::new();
    for section in lines.split_inclusive(|(_, line)| line.starts_with("checksum ")) {
        let (owner, section_entries) = read_section(section)?;
        if owner == device {
            entries.extend(section_entries);
        } else {
            log::info!("skipping the wisdom of {owner}, because this device is {device}");
        }
    }
    Ok(entries)
}

/// Returns the section's device and its entries.
fn read_section<'a>(section: &[Line<'a>]) -> Result<(&'a str, Entries)> {
    let ((first, header), (last, end)) = (section[0], section[section.len() - 1]);
    let version = header.strip_prefix(HEADER).ok_or_else(|| {
        error!(
            InvalidArgument,
            "this is not wgfft's wisdom: line {first} does not start with `{}`",
            HEADER.trim()
        )
    })?;
    ensure!(
        version == VERSION,
        InvalidArgument,
        "line {first} of the wisdom names the version `{version:.20}`, but this wgfft reads only version {VERSION}: update wgfft, or measure again"
    );
    let checked = &section[..section.len() - 1];
    ensure!(
        end == checksum_line(checked),
        InvalidArgument,
        "lines {first} to {last} of the wisdom do not match their checksum, so they are damaged, incomplete or edited: export them again"
    );
    let mut body = checked.iter().skip(1);
    let device = body.next().and_then(|(_, line)| line.strip_prefix("device "));
    Ok((device.ok_or_else(|| invalid(first))?, read_entries(body)?))
}

fn read_entries<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> Result<Entries> {
    let mut entries: Vec<(String, Entry)> = Vec::new();
    for &(number, line) in lines {
        match (line.split_once(' '), entries.last_mut()) {
            (Some(("problem", name)), _) => entries.push((name.into(), Entry::default())),
            (Some(("choice", name)), Some((_, entry))) => entry.choices.push(name.into()),
            (Some(("budget", seconds)), Some((_, entry))) => {
                entry.budget = read_duration(seconds).ok_or_else(|| invalid(number))?;
            }
            _ => return Err(invalid(number)),
        }
    }
    Ok(entries.into_iter().collect())
}

fn read_duration(text: &str) -> Option<Duration> {
    let (seconds, nanoseconds) = text.split_once('.').filter(|(_, digits)| digits.len() == 9)?;
    Some(Duration::new(seconds.parse().ok()?, nanoseconds.parse().ok()?))
}

/// Returns the lines that are not empty. Editors and version control may change line endings and
/// indentation, and may add a byte order mark, so none of those counts.
fn lines(text: &str) -> Vec<Line<'_>> {
    let trimmed = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty()).collect()
}

/// The checksum is the 64-bit FNV-1a hash of the lines, with a line feed after each.
fn checksum_line(lines: &[Line<'_>]) -> String {
    let bytes = lines.iter().flat_map(|(_, line)| line.bytes().chain([b'\n']));
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("checksum {:016x}", bytes.fold(0xcbf2_9ce4_8422_2325, mix))
}

fn invalid(line: usize) -> Error {
    error!(InvalidArgument, "the wisdom is not valid at line {line}: export it again")
}
