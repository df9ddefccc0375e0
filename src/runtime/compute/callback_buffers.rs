//! The buffers that the user binds to the variables of the callbacks' WGSL.

use std::ops::Range;

use wgpu::BufferUsages;

use crate::Result;
use crate::codegen::CallbackBinding;
use crate::error::{ensure, error};
use crate::ir::Access;
use crate::runtime::primitives::region::BufferRegion;

#[derive(Clone)]
pub struct CallbackBuffers(Vec<Variable>);

#[derive(Clone)]
struct Variable {
    binding: CallbackBinding,
    /// The buffer and its byte range, once the user has given them.
    buffer: Option<(wgpu::Buffer, Range<u64>)>,
}

/// A buffer that an execution binds.
pub struct BufferUse<'a> {
    pub buffer: &'a wgpu::Buffer,
    pub is_written: bool,
}

impl CallbackBuffers {
    pub fn new(bindings: Vec<CallbackBinding>) -> Self {
        Self(bindings.into_iter().map(|binding| Variable { binding, buffer: None }).collect())
    }

    pub fn bindings(&self) -> impl Iterator<Item = &CallbackBinding> {
        self.0.iter().map(|variable| &variable.binding)
    }

    /// Checks a buffer, and assigns it to the variable of this name.
    pub fn set(
        &mut self,
        name: &str,
        region: BufferRegion<'_>,
        limits: &wgpu::Limits,
    ) -> Result<()> {
        let Some(variable) = self.0.iter_mut().find(|variable| variable.binding.name == name)
        else {
            let names = Vec::from_iter(self.0.iter().map(|variable| &variable.binding.name));
            return Err(error!(
                InvalidArgument,
                "this plan's callbacks declare no buffer `{name}`: they have {names:?}"
            ));
        };
        check_suits(&variable.binding, &region, limits)?;
        variable.buffer = Some((region.buffer.clone(), region.bytes));
        Ok(())
    }

    /// Returns the region and the binding number of each variable.
    ///
    /// `uses` are the other buffers of the execution. It is an error if a variable has no buffer,
    /// or if a buffer that is written would be bound twice.
    pub fn regions<'a: 'b, 'b>(
        &'a self,
        mut uses: Vec<BufferUse<'b>>,
    ) -> Result<Vec<(BufferRegion<'a>, u32)>> {
        let mut regions = Vec::new();
        for Variable { binding, buffer } in &self.0 {
            let name = &binding.name;
            let Some((buffer, bytes)) = buffer else {
                return Err(error!(
                    InvalidArgument,
                    "the callbacks' `{name}` has no buffer: give it one with `Plan::with_binding`"
                ));
            };
            let is_written = binding.access == Access::ReadWrite;
            ensure!(
                !uses
                    .iter()
                    .any(|other| other.buffer == buffer && (other.is_written || is_written)),
                InvalidArgument,
                "the buffer of `{name}` is also another binding, the input, the output or the scratch, and one of the two is written: give it a buffer of its own"
            );
            uses.push(BufferUse { buffer, is_written });
            regions.push((BufferRegion { buffer, bytes: bytes.clone() }, binding.number));
        }
        Ok(regions)
    }
}

fn check_suits(
    binding: &CallbackBinding,
    region: &BufferRegion<'_>,
    limits: &wgpu::Limits,
) -> Result<()> {
    let CallbackBinding { name, min_bytes, .. } = binding;
    let is_uniform = binding.access == Access::Uniform;
    let (usage, usage_name) = if is_uniform {
        (BufferUsages::UNIFORM, "UNIFORM")
    } else {
        (BufferUsages::STORAGE, "STORAGE")
    };
    let (alignment, max_bytes) = if is_uniform {
        (limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_binding_size)
    } else {
        (limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_binding_size)
    };
    let (start, size) = (region.bytes.start, region.size());
    ensure!(
        region.buffer.usage().contains(usage),
        InvalidArgument,
        "the buffer lacks the {usage_name} usage, which `{name}` needs: add it, or use `Context::upload`"
    );
    ensure!(
        start % u64::from(alignment) == 0,
        InvalidArgument,
        "the slice for `{name}` starts at byte {start}, but this device binds at multiples of {alignment}"
    );
    ensure!(
        (*min_bytes..=max_bytes).contains(&size) && size % 4 == 0,
        InvalidArgument,
        "the buffer holds {size} bytes, but `{name}` needs a multiple of 4 from {min_bytes} to {max_bytes}"
    );
    Ok(())
}
