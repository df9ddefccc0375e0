//! Renames identifiers in WGSL text, so that code from several sources can share a module.

/// Replaces each identifier for which `new_name` returns a name.
pub fn rename(code: &str, new_name: impl Fn(&str) -> Option<String>) -> String {
    let mut text = String::with_capacity(code.len());
    for token in code.split_inclusive(is_not_in_name) {
        let name = token.trim_end_matches(is_not_in_name);
        text += new_name(name).as_deref().unwrap_or(name);
        text += &token[name.len()..];
    }
    text
}

pub fn is_not_in_name(c: char) -> bool {
    !(c.is_alphanumeric() || c == '_')
}
