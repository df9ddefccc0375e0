//! A value for each side of a transform.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Io<T> {
    pub input: T,
    pub output: T,
}

impl<T> Io<T> {
    pub fn new(input: T, output: T) -> Self {
        Self { input, output }
    }

    pub fn as_ref(&self) -> Io<&T> {
        Io::new(&self.input, &self.output)
    }

    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Io<U> {
        Io::new(f(self.input), f(self.output))
    }

    pub fn zip<U>(self, other: Io<U>) -> Io<(T, U)> {
        Io::new((self.input, other.input), (self.output, other.output))
    }

    pub fn all(self, mut predicate: impl FnMut(T) -> bool) -> bool {
        predicate(self.input) && predicate(self.output)
    }
}
