//! The text of a function's body, and the names that it has declared.

use std::collections::HashMap;

use super::name::Name;

/// Every `let` is at the top level of the function, so a name stays valid to the end.
#[derive(Default)]
pub(super) struct Listing {
    pub text: String,
    /// The variables that have to be declared before the text, outside any loop around it.
    pub variables: Vec<Name>,
    name_count: usize,
    /// The expressions that [`define`](Self::define) has named.
    defined: HashMap<String, Name>,
}

impl Listing {
    /// Returns the name of an expression, which is declared unless it has been defined before.
    pub fn define(&mut self, expression: String) -> Name {
        if let Some(&name) = self.defined.get(&expression) {
            return name;
        }
        let name = self.declare(&expression);
        self.defined.insert(expression, name);
        name
    }

    /// Makes [`define`](Self::define) declare every expression anew. The old names stay valid.
    pub fn forget_definitions(&mut self) {
        self.defined.clear();
    }

    /// Writes a `let` with a new name.
    pub fn declare(&mut self, expression: &str) -> Name {
        let name = self.new_name();
        self.line(&format!("let {name} = {expression};"));
        name
    }

    pub fn new_name(&mut self) -> Name {
        self.name_count += 1;
        Name(self.name_count - 1)
    }

    pub fn line(&mut self, text: &str) {
        self.text.extend(["    ", text, "\n"]);
    }
}
