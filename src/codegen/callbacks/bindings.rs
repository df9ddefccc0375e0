//! Finds the buffers that the user's WGSL declares.

use naga::{AddressSpace, GlobalVariable, Handle, Module, Scalar, StorageAccess, Type, TypeInner};

use super::check::CheckedModule;
use super::glsl_layout;
use crate::callbacks::Callback;
use crate::error::error;
use crate::ir::Access;
use crate::side::Side;
use crate::{Precision, Result};

/// A buffer that the user's WGSL declares in group 1.
#[derive(Clone, Debug)]
pub struct CallbackBinding {
    pub name: String,
    /// The file and the line that declare it.
    pub location: String,
    /// Its `@binding` number.
    pub number: u32,
    pub access: Access,
    /// The size of the smallest buffer that its type allows.
    pub min_bytes: u64,
    /// The WGSL type of all the numbers in it, or `None` if they have several types.
    pub scalar_type: Option<&'static str>,
    /// How OpenGL would lay its type out differently, if it would.
    pub glsl_difference: Option<String>,
}

/// Checks the callbacks, which share one source, and returns their buffers. Each comes with the side
/// whose signature it has. A shader of this precision starts with the `directives`.
pub fn callback_bindings(
    callbacks: &[(Side, &Callback)],
    precision: Precision,
    directives: &str,
) -> Result<Vec<CallbackBinding>> {
    let Some((_, first)) = callbacks.first() else { return Ok(Vec::new()) };
    let checked = CheckedModule::new(&first.source, callbacks, precision, directives)?;
    let variables = &checked.module.global_variables;
    let mut bindings = Vec::new();
    for (handle, variable) in variables.iter() {
        if variable.space != AddressSpace::Private {
            let location = checked.location(variables.get_span(handle));
            bindings.push(binding_of(&checked.module, variable, location)?);
        }
    }
    Ok(bindings)
}

fn binding_of(
    module: &Module,
    variable: &GlobalVariable,
    location: String,
) -> Result<CallbackBinding> {
    let name = variable.name.clone().unwrap_or_default();
    let access = match variable.space {
        AddressSpace::Uniform => Some(Access::Uniform),
        AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
            Some(Access::ReadWrite)
        }
        AddressSpace::Storage { .. } => Some(Access::Read),
        _ => None,
    };
    let binding = variable.binding.filter(|binding| binding.group == 1);
    let (Some(access), Some(binding)) = (access, binding) else {
        return Err(error!(
            InvalidTransform,
            "`{name}`, at {location}, cannot be bound: callbacks may have uniform and storage buffers, in @group(1)"
        ));
    };
    Ok(CallbackBinding {
        name,
        location,
        number: binding.binding,
        access,
        min_bytes: module.types[variable.ty].inner.size(module.to_ctx()).into(),
        scalar_type: scalar_type(module, variable.ty),
        glsl_difference: glsl_layout::difference(module, variable.ty, access == Access::Uniform),
    })
}

fn scalar_type(module: &Module, handle: Handle<Type>) -> Option<&'static str> {
    match &module.types[handle].inner {
        TypeInner::Array { base, .. } => scalar_type(module, *base),
        TypeInner::Struct { members, .. } => {
            let types = members.iter().map(|member| scalar_type(module, member.ty));
            types.reduce(|a, b| a.filter(|_| a == b))?
        }
        TypeInner::Scalar(scalar)
        | TypeInner::Atomic(scalar)
        | TypeInner::Vector { scalar, .. }
        | TypeInner::Matrix { scalar, .. } => match *scalar {
            Scalar::F32 => Some("f32"),
            Scalar::F64 => Some("f64"),
            Scalar::I32 => Some("i32"),
            Scalar::U32 => Some("u32"),
            _ => None,
        },
        _ => None,
    }
}
