//! Reads and writes one element of a line: its words, its form and the caller's function.

use super::index::Index;
use super::value::{Real, Value};
use super::writer::{Name, Writer};
use super::{Port, View, Word, form};
use crate::Form;

/// A port, with the names that it goes by in the shader.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub port: &'a Port,
    pub array: &'static str,
    /// This port's component of the offsets and strides in the arguments.
    pub side: char,
}

/// The elements of one line.
pub struct Elements<'a> {
    pub memory: Memory<'a>,
    /// The first one's address.
    pub start: Name,
    /// The first one's number, if a callback needs it.
    pub first: Option<Name>,
}

impl Elements<'_> {
    pub fn read(&self, code: &mut Writer, element: &Index) -> Value {
        let port = self.memory.port;
        if !port.has_buffer() {
            return self.call_load(code, element, None);
        }
        let words = self.words(code, element);
        let names: Vec<_> = words.iter().map(|word| code.read(word)).collect();
        let scalar = |part: usize| names.get(part).copied().map_or(Real::Zero, Real::scalar);
        let value = match port.word {
            Word::Pair => Value::pair(names[0]),
            Word::Scalar => Value { re: scalar(0), im: scalar(1) },
        };
        if port.callback.is_some() { self.call_load(code, element, Some(value)) } else { value }
    }

    /// The statements that store `value`.
    pub fn write(&self, code: &mut Writer, element: &Index, value: Value) -> Vec<String> {
        let (port, value) = (self.memory.port, self.formed(code, value));
        let words = if port.has_buffer() { self.words(code, element) } else { Vec::new() };
        let assign = |values: &[String]| {
            words.iter().zip(values).map(|(word, value)| format!("{word} = {value};")).collect()
        };
        if port.callback.is_none() {
            return match port.word {
                Word::Pair => assign(&[value.to_string()]),
                Word::Scalar => assign(&[value.re.to_string(), value.im.to_string()]),
            };
        }
        let call = format!("call_store({}, {})", self.text(value), self.number(code, element));
        match &words[..] {
            [] => vec![format!("{call};")],
            [re, im] => vec![format!("{{ let z = {call}; {re} = z.x; {im} = z.y; }}")],
            _ => assign(&[call]),
        }
    }

    fn call_load(&self, code: &mut Writer, element: &Index, value: Option<Value>) -> Value {
        let value = value.map_or(String::new(), |value| format!("{}, ", self.text(value)));
        let number = self.number(code, element);
        let name = code.read(&format!("call_load({value}{number})"));
        if self.is_complex() { Value::pair(name) } else { Value::real(Real::scalar(name)) }
    }

    fn formed(&self, code: &mut Writer, value: Value) -> Value {
        let value = if self.has_complex_points() { value } else { Value::real(value.re) };
        form::apply(code, self.memory.port.form, value)
    }

    fn has_complex_points(&self) -> bool {
        !matches!(self.memory.port.view, View::Real | View::PairedReals)
    }

    fn is_complex(&self) -> bool {
        self.has_complex_points() && self.memory.port.form == Form::Value
    }

    fn text(&self, value: Value) -> String {
        if self.is_complex() { value.to_string() } else { value.re.to_string() }
    }

    fn number(&self, code: &mut Writer, element: &Index) -> String {
        let first = self.first.expect("a port with a callback is numbered");
        format!("{first} + {}", self.distance(code, element, "numbering", None))
    }

    /// The words that hold an element, real part first.
    fn words(&self, code: &mut Writer, element: &Index) -> Vec<String> {
        let Memory { port, array, .. } = self.memory;
        let width = if port.word == Word::Scalar && self.is_complex() { 2 } else { 1 };
        let step = self.distance(code, element, "arguments", port.contiguous.then_some(width));
        let parts = ["", " + 1u"].into_iter().take(width);
        parts.map(|part| format!("{array}[{} + {step}{part}]", self.start)).collect()
    }

    /// How far an element is from the first, by a uniform's strides. The innermost may be `known`.
    fn distance(
        &self,
        code: &mut Writer,
        element: &Index,
        uniform: &str,
        known: Option<usize>,
    ) -> String {
        let (mut indices, mut rest) = (Vec::new(), element.clone());
        for &row in &self.memory.port.rows {
            indices.push(rest.clone() % row);
            rest = rest / row;
        }
        let along = |(axis, index): (usize, Index)| match known.filter(|_| axis == 0) {
            Some(stride) => code.index(&(index * stride)),
            None => {
                format!("({}) * {uniform}.strides[{axis}].{}", code.index(&index), self.memory.side)
            }
        };
        Vec::from_iter(indices.into_iter().chain([rest]).enumerate().map(along)).join(" + ")
    }
}
