//! Loads and stores. Each goes through the layers of an [`IoConfig`](crate::ir::IoConfig), and a layer
//! that is not used writes no code.
//!
//! | File | From | To | Serves |
//! | --- | --- | --- | --- |
//! | `line.rs` | a position in the tile | a point of the full line | long lines, half spectra, paired reals |
//! | `mapped_access.rs`, `index_map.rs`, `signal.rs` | a point | elements, along each axis | padding, centring, DCT and DST, boundaries, overlap-add |
//! | `element.rs`, `accumulate.rs` | an element | an address | strides, forms, reductions, callbacks |
//! | `storage_format.rs`, `texture.rs` | an address | words or a texel | small types, planes, textures |

mod accumulate;
mod array;
mod element;
pub mod form;
mod index_map;
mod line;
mod mapped_access;
mod mapped_index;
mod overlap_add;
mod signal;
mod storage_format;
mod texture;

pub use accumulate::accumulation_functions;
pub use array::{EntryType, FILTER_VARIABLE, ShaderArray, variable_name};
pub use index_map::{IndexedStore, component_of, load_mapped, store_mapped};
pub use line::{call_spectrum, load, store};
pub use mapped_access::with_axis;
pub use mapped_index::MappedIndex;
pub use overlap_add::overlap_add_function;
pub use storage_format::storage_format_functions;
pub use texture::texture_type;
