//! Reads and writes one element of a line: computes its address, and applies its form and callback.

use super::accumulate::{accumulate, cross_product};
use super::array::ShaderArray;
use super::{form, texture};
use crate::codegen::expressions::{
    Index, Name, Value, Writer, decode, encode, join_parts, read_uniform,
};
use crate::ir::Word;

/// The elements of one line. An element is given by its index along each axis that has a stride,
/// innermost first.
pub struct LineElements<'a> {
    pub array: ShaderArray<'a>,
    /// The line's number in the dispatch.
    pub line: Name,
    /// The address of the first element.
    pub start: Name,
    /// The row-major number of the first element, if a callback needs it.
    pub first_number: Option<Name>,
}

/// An element that is ready to be stored, with its form and its callback applied.
pub struct OutputElement {
    /// The address, or `None` if the expression is a call that stores the element itself.
    address: Option<String>,
    expression: String,
    /// The same value in parts, unless it is real or the result of a call.
    parts: Option<[String; 2]>,
}

impl LineElements<'_> {
    /// Returns the value that an element gives the kernel.
    pub fn read(&self, code: &mut Writer, element: &[Index]) -> Value {
        self.conjugate_if_needed(self.read_through_callback(code, element))
    }

    /// Loads an element, and passes it through the callback if there is one.
    fn read_through_callback(&self, code: &mut Writer, element: &[Index]) -> Value {
        let config = self.array.config;
        let Some(address) = self.address(code, element) else {
            return self.call(code, "call_load", element, None);
        };
        let mut read = |word, expression: &str| {
            let name = code.read(expression);
            decode(code, word, name)
        };
        let mut value = match &self.array.words(&address)[..] {
            [] => read(config.word, &format!("read_input({address})")),
            [word] => read(config.word, word),
            parts => {
                Value { re: read(Word::Scalar, &parts[0]).re, im: read(Word::Scalar, &parts[1]).re }
            }
        };
        if config.storage_format.converts && code.precision().is_emulated() {
            value = convert(code, config.word, value);
        }
        match config.callback {
            Some(_) => self.call(code, "call_load", element, Some(value)),
            None => value,
        }
    }

    /// Computes an element's address, and the expression to store there.
    pub fn prepare_store(
        &self,
        code: &mut Writer,
        element: &[Index],
        value: Value,
    ) -> OutputElement {
        let config = self.array.config;
        let value = if config.has_complex_values() { value } else { Value::real(value.re) };
        let mut value = self.conjugate_if_needed(value);
        if config.accumulation.is_some_and(|accumulation| accumulation.has_pairs) {
            value = cross_product(code, value);
        }
        let value = form::apply(code, config.form, value);
        let address = self.address(code, element);
        if let Some((reduction, address)) = config.reduction().zip(address.as_ref()) {
            let parts = &[value.re, value.im][..1 + usize::from(config.is_complex())];
            let parts = Vec::from_iter(parts.iter().map(|&part| encode(code, part)));
            let expression = accumulate(code, reduction, self.line, address, &parts);
            return OutputElement { address: None, expression, parts: None };
        }
        let expression = self.expression(code, value);
        if config.callback.is_none() {
            let parts = config.is_complex().then(|| [value.re, value.im].map(|x| encode(code, x)));
            return OutputElement { address, expression, parts };
        }
        let expression = format!("call_store({expression}, {})", self.number(code, element));
        OutputElement { address, expression, parts: None }
    }

    /// Passes a bin of a round trip's spectrum, or a coefficient, through the callback.
    pub fn call_spectrum(&self, code: &mut Writer, element: &[Index], value: Value) -> Value {
        self.call(code, "call_spectrum", element, Some(value))
    }

    fn conjugate_if_needed(&self, value: Value) -> Value {
        if self.array.config.storage_format.is_conjugated { value.conj() } else { value }
    }

    fn call(
        &self,
        code: &mut Writer,
        function: &str,
        element: &[Index],
        value: Option<Value>,
    ) -> Value {
        let value =
            value.map_or(String::new(), |value| format!("{}, ", self.expression(code, value)));
        let number = self.number(code, element);
        let result = code.read(&format!("{function}({value}{number})"));
        Value::of_word(self.array.config.element_word(), result)
    }

    fn expression(&self, code: &mut Writer, value: Value) -> String {
        let re = encode(code, value.re);
        if self.array.config.is_complex() {
            join_parts(code.precision(), re, encode(code, value.im))
        } else {
            re
        }
    }

    /// Returns an element's row-major number, from which a callback's index is decoded.
    fn number(&self, code: &mut Writer, element: &[Index]) -> String {
        let first = self.first_number.expect("the elements of a side with a callback are numbered");
        format!("{first} + {}", self.offset(code, element, "numbering", None))
    }

    /// Returns an element's address, or `None` if a callback replaces the buffer.
    fn address(&self, code: &mut Writer, element: &[Index]) -> Option<String> {
        let config = self.array.config;
        config.has_memory().then(|| {
            let inner_stride = config.contiguous.then_some(config.words_per_element());
            format!("{} + {}", self.start, self.offset(code, element, "arguments", inner_stride))
        })
    }

    /// Returns an element's distance from the first, by the strides in `uniform`. If `inner_stride` is
    /// given, it replaces the stride of axis 0.
    fn offset(
        &self,
        code: &mut Writer,
        element: &[Index],
        uniform: &str,
        inner_stride: Option<usize>,
    ) -> String {
        let component = self.array.component;
        let along_axis = |(axis, index): (usize, &Index)| match (axis, inner_stride) {
            (0, Some(stride)) => code.index(&(index.clone() * stride)),
            _ => {
                // A thread's indices mostly differ by constants, so they can share one product.
                let stride = format!("{uniform}.strides[{axis}].{component}");
                let varying = code.index(&index.clone().minus_least());
                let product = code.define(format!("({varying}) * {stride}"));
                match index.least() as u32 {
                    0 => product.to_string(),
                    constant => format!("{product} + {constant}u * {stride}"),
                }
            }
        };
        element.iter().enumerate().map(along_axis).collect::<Vec<_>>().join(" + ")
    }
}

/// Returns the statements that store one element of a buffer, or all the elements of one texel.
pub fn store_statements(array: ShaderArray<'_>, elements: &[&OutputElement]) -> Vec<String> {
    let OutputElement { address, expression, parts } = elements[0];
    let Some(address) = address else { return vec![format!("{expression};")] };
    if array.config.storage_format.texels.is_some() {
        let channels = elements.iter().map(|element| element.expression.as_str()).collect();
        return vec![texture::store_statement(address, channels, array.config.word)];
    }
    match (&array.words(address)[..], parts) {
        ([], _) => vec![format!("write_output({address}, {expression});")],
        ([re, im], Some([x, y])) => vec![format!("{re} = {x};"), format!("{im} = {y};")],
        ([re, im], None) => vec![format!("{{ let z = {expression}; {re} = z.x; {im} = z.y; }}")],
        (word, _) => vec![format!("{} = {expression};", word[0])],
    }
}

/// Applies the input's conversion in emulated f64. In the other precisions `read_input` applies it.
fn convert(code: &mut Writer, word: Word, value: Value) -> Value {
    let scale = read_uniform(code, "format_arguments.scale");
    let offset = read_uniform(code, "format_arguments.offset");
    let offsets =
        if word == Word::Pair { Value { re: offset, im: offset } } else { Value::real(offset) };
    let scaled = code.multiply(value, Value::real(scale));
    code.add(scaled, offsets)
}
