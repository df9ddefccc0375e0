//! Generates the WGSL of an operation on each element, for the arithmetic of device arrays.
//!
//! A kernel is the same for every shape. It computes in its widest operand's precision, with the
//! type `Real` that `native.wgsl` or `integer_f64.wgsl` defines.

use pyo3::prelude::*;

use crate::description::look_up;
use crate::scalar::Dtype;

pub const WORKGROUP_SIZE: usize = 256;

/// A dispatch has fewer than 2²⁴ elements, so it has at most this many axes that are longer than 1.
pub const MAX_AXES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Copy,
    Negative,
    Conjugate,
    Absolute,
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Array(Dtype),
    /// The number in the kernel's arguments.
    Scalar {
        is_complex: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub operation: Operation,
    pub output: Dtype,
    pub inputs: Vec<Input>,
}

impl FromPyObject<'_, '_> for Operation {
    type Error = PyErr;

    /// Takes the name of NumPy's function.
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let operations = [
            ("copy", Self::Copy),
            ("negative", Self::Negative),
            ("conjugate", Self::Conjugate),
            ("absolute", Self::Absolute),
            ("add", Self::Add),
            ("subtract", Self::Subtract),
            ("multiply", Self::Multiply),
            ("divide", Self::Divide),
        ];
        look_up(object.extract()?, &operations)
    }
}

impl Input {
    fn is_complex(self) -> bool {
        match self {
            Self::Array(dtype) => dtype.is_complex,
            Self::Scalar { is_complex } => is_complex,
        }
    }
}

impl Kernel {
    pub fn is_double(&self) -> bool {
        let is_double = |input: &Input| matches!(input, Input::Array(dtype) if dtype.is_double());
        self.output.is_double() || self.inputs.iter().any(is_double)
    }

    /// Returns the shader. Binding 0 has the arguments, and the output and the input arrays follow.
    pub fn wgsl(&self, device_has_f64: bool) -> String {
        let native = include_str!("../shaders/native.wgsl");
        let arithmetic = match (self.is_double(), device_has_f64) {
            (false, _) => format!("alias Real = f32;\n{native}"),
            (true, true) => format!("enable wgpu_f64;\nalias Real = f64;\n{native}"),
            (true, false) => include_str!("../shaders/integer_f64.wgsl").into(),
        };
        let mut parts = vec![
            arithmetic,
            include_str!("../shaders/complex.wgsl").into(),
            format!("const WORKGROUP_SIZE = {WORKGROUP_SIZE};\nconst MAX_AXES = {MAX_AXES};"),
            include_str!("../shaders/elementwise.wgsl").into(),
            self.store_function(),
            format!("fn compute(addresses: vec3<i32>) -> Complex {{ return {}; }}", self.result()),
        ];
        parts.extend(self.arrays().map(|(number, dtype)| load_function(number, dtype)));
        parts.join("\n")
    }

    /// Returns the input arrays, numbered from 1. Array 0 is the output.
    fn arrays(&self) -> impl Iterator<Item = (usize, Dtype)> {
        let dtype =
            |input: &Input| if let Input::Array(dtype) = *input { Some(dtype) } else { None };
        (1..).zip(self.inputs.iter().filter_map(dtype))
    }

    fn result(&self) -> String {
        let is_last_complex = self.inputs.last().is_some_and(|input| input.is_complex());
        let function = match self.operation {
            Operation::Copy => "",
            Operation::Negative => "complex_negate",
            Operation::Conjugate => "conjugate",
            Operation::Absolute if is_last_complex => "magnitude",
            Operation::Absolute => "absolute_real_part",
            Operation::Add => "complex_add",
            Operation::Subtract => "complex_subtract",
            Operation::Multiply => "complex_multiply",
            Operation::Divide if is_last_complex => "complex_divide",
            Operation::Divide => "divide_by_real_part",
        };
        let mut array_numbers = 1..;
        let operand = |input: &Input| match input {
            Input::Array(_) => {
                let number = array_numbers.next().expect("the range has no end");
                format!("load_{number}(addresses[{number}])")
            }
            Input::Scalar { .. } => "scalar()".into(),
        };
        format!("{function}({})", Vec::from_iter(self.inputs.iter().map(operand)).join(", "))
    }

    fn store_function(&self) -> String {
        let encode = if self.output.is_double() { "to_stored" } else { "to_f32" };
        let element = element_type(self.output);
        let stored = match self.output.is_complex {
            true => format!("{element}({encode}(value.re), {encode}(value.im))"),
            false => format!("{encode}(value.re)"),
        };
        format!(
            "@group(0) @binding(1) var<storage, read_write> array_0: array<{element}>;
fn store(address: i32, value: Complex) {{ array_0[address] = {stored}; }}"
        )
    }
}

fn load_function(number: usize, dtype: Dtype) -> String {
    let decode = if dtype.is_double() { "from_stored" } else { "from_f32" };
    let parts = match dtype.is_complex {
        true => format!("{decode}(element[0]), {decode}(element[1])"),
        false => format!("{decode}(element), from_f32(0.0)"),
    };
    format!(
        "@group(0) @binding({binding}) var<storage> array_{number}: array<{element}>;
fn load_{number}(address: i32) -> Complex {{
    let element = array_{number}[address];
    return Complex({parts});
}}",
        binding = number + 1,
        element = element_type(dtype),
    )
}

/// An array of f64 has the type that the kernel stores its `Real` in.
fn element_type(dtype: Dtype) -> &'static str {
    match (dtype.is_double(), dtype.is_complex) {
        (false, false) => "f32",
        (false, true) => "vec2<f32>",
        (true, false) => "Stored",
        (true, true) => "StoredPair",
    }
}
