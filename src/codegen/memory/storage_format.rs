//! Reads and writes elements that are not plain entries of an array: small types, planes and textures.
//!
//! Such a side is accessed through a generated function, `read_input` or `write_output`, which takes
//! the element's address.

use super::array::{EntryType, ShaderArray, variable_name};
use super::texture;
use crate::codegen::expressions::{join_parts, part_selectors, word_type};
use crate::ir::{Imaginary, IoConfig, Kernel, StorageFormat, Word};
use crate::side::{Io, Side};
use crate::{Precision, Storage};

/// Generates the function of one side.
struct Accessor<'a> {
    side: Side,
    config: &'a IoConfig,
    precision: Precision,
    entry_type: EntryType,
    variable: &'static str,
}

/// A scalar or a pair in a buffer, which is a whole element or one of its parts.
struct Field {
    variable: String,
    /// Its index in the buffer, counted in fields of the same size.
    index: String,
    word: Word,
    bits: usize,
}

/// Returns the declarations of `read_input` and `write_output`, for the sides that need them.
pub fn storage_format_functions(kernel: &Kernel) -> Vec<String> {
    let reader = Accessor::if_needed(kernel, Side::Input).map(|input| input.read_function());
    let writer = Accessor::if_needed(kernel, Side::Output).map(|output| output.write_function());
    reader.into_iter().chain(writer).collect()
}

impl<'a> Accessor<'a> {
    fn if_needed(kernel: &'a Kernel, side: Side) -> Option<Self> {
        let array = ShaderArray::side(kernel, side);
        array.variable.is_none().then(|| Self {
            side,
            config: array.config,
            precision: kernel.precision,
            entry_type: EntryType::of(kernel, side),
            variable: variable_name(kernel, side),
        })
    }

    fn read_function(&self) -> String {
        let format = &self.config.storage_format;
        let mut value = match &format.texels {
            Some(texels) => texture::load_expression(texels, self.config.word),
            None => match &self.fields()[..] {
                [re, im] => join_parts(self.precision, self.read(re), self.read(im)),
                whole => self.read(&whole[0]),
            },
        };
        if format.converts && !self.precision.is_emulated() {
            value += " * format_arguments.scale + format_arguments.offset";
        }
        let word = word_type(self.config.word, self.precision);
        format!("fn read_input(address: u32) -> {word} {{\n    return {value};\n}}\n")
    }

    fn write_function(&self) -> String {
        if let Some(texels) = &self.config.storage_format.texels {
            return texture::write_function(texels);
        }
        let [x, y] = part_selectors(self.precision).map(|selector| format!("value{selector}"));
        let body = match &self.fields()[..] {
            [re, im] => format!("{}\n    {}", self.write(re, &x), self.write(im, &y)),
            whole => self.write(&whole[0], "value"),
        };
        let word = word_type(self.config.word, self.precision);
        let packing = match self.config.storage_format.storage {
            Storage::Bf16 => include_str!("../../../shaders/pack_bf16.wgsl"),
            Storage::I16 => include_str!("../../../shaders/pack_i16.wgsl"),
            _ => "",
        };
        format!("{packing}fn write_output(address: u32, value: {word}) {{\n    {body}\n}}\n")
    }

    /// Returns the fields of the element at `address`: one for all of it, or one for each part.
    fn fields(&self) -> Vec<Field> {
        let StorageFormat { storage, imaginary, .. } = self.config.storage_format;
        let field = |suffix: &str, index: &str, word| Field {
            variable: format!("{}{suffix}", self.variable),
            index: index.into(),
            word,
            bits: 8 * storage.of(self.precision.element(word == Word::Pair)).bytes(),
        };
        let part = |suffix, index: &str| field(suffix, index, Word::Scalar);
        let in_plane = format!("(address + format_arguments.planes[{}])", Io::new(0, 1)[self.side]);
        let takes_two_entries = self.config.word == Word::Pair
            && storage == Storage::Full
            && self.entry_type != EntryType::Reals(Word::Pair);
        match imaginary {
            Imaginary::SameBinding => vec![part("", "address"), part("", &in_plane)],
            Imaginary::OwnBinding => vec![part("", "address"), part("_im", &in_plane)],
            Imaginary::Adjacent if takes_two_entries => {
                vec![part("", "2u * address"), part("", "2u * address + 1u")]
            }
            Imaginary::Adjacent => vec![field("", "address", self.config.word)],
        }
    }

    /// Returns the expression that reads a field and converts it to floating point.
    fn read(&self, field: &Field) -> String {
        let entry = match self.entry_type {
            EntryType::Reals(_) => return field.entry(),
            EntryType::Bits => field.entry(),
            EntryType::Atomic => format!("atomicLoad(&{})", field.entry()),
        };
        let bits = field.shift().map_or(entry.clone(), |shift| format!("({entry} >> {shift})"));
        let pair = match self.config.storage_format.storage {
            Storage::Full => return format!("bitcast<f32>({bits})"),
            Storage::F16 => format!("unpack2x16float({bits})"),
            Storage::Bf16 => {
                format!("bitcast<vec2<f32>>(vec2({bits} << 16u, {bits} & 0xffff0000u))")
            }
            Storage::I16 => unpack_integers(&bits, "i32", 16),
            Storage::I8 => unpack_integers(&bits, "i32", 8),
            Storage::U8 => unpack_integers(&bits, "u32", 8),
        };
        if field.word == Word::Pair { pair } else { pair + ".x" }
    }

    /// Returns the statements that convert `value` and write it to a field.
    fn write(&self, field: &Field, value: &str) -> String {
        let storage = self.config.storage_format.storage;
        let pack = if storage == Storage::F16 { "pack2x16float" } else { "pack_pair" };
        let bits = match (storage, field.word) {
            (Storage::Full, _) => format!("bitcast<u32>({value})"),
            (_, Word::Pair) => format!("{pack}({value})"),
            (_, Word::Scalar) => format!("{pack}(vec2({value}, 0.0))"),
        };
        let entry = field.entry();
        match (self.entry_type, field.shift()) {
            (EntryType::Reals(_), _) => format!("{entry} = {value};"),
            (_, None) => format!("{entry} = {bits};"),
            (_, Some(shift)) => format!(
                "atomicAnd(&{entry}, ~(0xffffu << {shift}));\n    atomicOr(&{entry}, {bits} << {shift});"
            ),
        }
    }
}

impl Field {
    /// Returns the array entry that contains the field.
    fn entry(&self) -> String {
        let Self { variable, index, bits, .. } = self;
        match bits {
            32.. => format!("{variable}[{index}]"),
            _ => format!("{variable}[{index} / {}u]", 32 / bits),
        }
    }

    /// Returns the field's first bit in its entry, if it shares the entry with others.
    fn shift(&self) -> Option<String> {
        let Self { index, bits, .. } = self;
        (*bits < 32).then(|| format!("({index} % {}u * {bits}u)", 32 / bits))
    }
}

/// Returns the two lowest integers of `width` bits in `bits`, as floats. Each is shifted to the top of
/// a word and back down, which extends its sign if `integer_type` is signed.
fn unpack_integers(bits: &str, integer_type: &str, width: u32) -> String {
    let (first_shift, second_shift) = (32 - width, 32 - 2 * width);
    let at_top = format!("vec2({bits}) << vec2({first_shift}u, {second_shift}u)");
    format!("vec2<f32>(bitcast<vec2<{integer_type}>>({at_top}) >> vec2({first_shift}u))")
}
