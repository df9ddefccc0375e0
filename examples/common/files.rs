//! Reads files, and writes them so that a failure leaves existing ones as they were.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use atomic_write_file::AtomicWriteFile;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Fails if two of the paths name the same file, because writing one would overwrite the other.
pub fn ensure_distinct<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let mut seen = Vec::new();
    for path in paths {
        let file =
            canonical_path(path).with_context(|| format!("cannot use {}", path.display()))?;
        ensure!(
            !seen.contains(&file),
            "{} is named twice, and would be overwritten",
            path.display()
        );
        seen.push(file);
    }
    Ok(())
}

/// Saves `(path, contents)` pairs. Each goes to a temporary file first, and existing files are
/// replaced only after every write has succeeded.
pub fn save(files: &[(&Path, &[u8])]) -> Result<()> {
    let cannot_write = |path: &Path| format!("cannot write {}", path.display());
    let mut temporaries = Vec::new();
    for &(path, contents) in files {
        if let Some(file) = write_temporary(path, contents).with_context(|| cannot_write(path))? {
            temporaries.push((file, path));
        }
    }
    for (file, path) in temporaries {
        file.commit().with_context(|| cannot_write(path))?;
    }
    Ok(())
}

/// Writes a temporary file that replaces `path` when it is committed. Returns `None` if the
/// contents had to be written directly.
fn write_temporary(path: &Path, contents: &[u8]) -> io::Result<Option<AtomicWriteFile>> {
    if is_special_file(path) {
        return fs::write(path, contents).map(|()| None);
    }
    let mut file = AtomicWriteFile::open(canonical_path(path)?)?;
    file.write_all(contents).map(|()| Some(file))
}

/// A pipe or a device such as /dev/null must be written to, not replaced.
pub fn is_special_file(path: &Path) -> bool {
    path.exists() && !path.is_file()
}

/// Returns the canonical path of a file that need not exist yet.
pub fn canonical_path(path: &Path) -> io::Result<PathBuf> {
    if path.to_string_lossy().ends_with(path::is_separator) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    path.canonicalize().or_else(|_| {
        let path = path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        Ok(folder.join(path.file_name().unwrap_or_default()))
    })
}
