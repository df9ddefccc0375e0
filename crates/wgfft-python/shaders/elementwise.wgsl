// The entry point of every elementwise kernel. The generator adds `compute`, `store` and the loads.
// The components x, y and z belong to the output and to the input arrays, and count elements.

struct Arguments {
    offsets: vec4<i32>,
    // The number of elements, and the number of axes.
    counts: vec4<u32>,
    // The strides of each axis, innermost first. The component w is its length.
    axes: array<vec4<i32>, MAX_AXES>,
    scalar_re: Stored,
    scalar_im: Stored,
}

@group(0) @binding(0) var<uniform> arguments: Arguments;

fn scalar() -> Complex {
    return Complex(from_stored(arguments.scalar_re), from_stored(arguments.scalar_im));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arguments.counts.x {
        return;
    }
    let outermost = arguments.counts.y - 1u;
    var addresses = arguments.offsets.xyz;
    var rest = id.x;
    for (var i = 0u; i < outermost; i++) {
        let axis = arguments.axes[i];
        addresses += i32(rest % u32(axis.w)) * axis.xyz;
        rest /= u32(axis.w);
    }
    addresses += i32(rest) * arguments.axes[outermost].xyz;
    store(addresses.x, compute(addresses));
}
