// Copies a strided array. Each thread moves one unit, which is 16 bytes, 4 bytes or 1 byte.
//
// src/copy/kernel.rs declares the type `Word`, and appends copy_word.wgsl or copy_byte.wgsl. In each
// pair of numbers, x is for the source and y is for the destination. Both count units.

struct Axis {
    strides: vec2<u32>,
    length: u32,
    // The elements of a uniform array must be 16 bytes apart.
    padding: u32,
}

struct Arguments {
    starts: vec2<u32>,
    unit_count: u32,
    outermost_axis: u32,
    // The innermost axis is first.
    axes: array<Axis, 6>,
}

@group(0) @binding(0) var<uniform> arguments: Arguments;
// The source is writable too, because it may be in the same buffer as the destination.
@group(0) @binding(1) var<storage, read_write> source: array<Word>;
@group(0) @binding(2) var<storage, read_write> destination: array<Word>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x >= arguments.unit_count {
        return;
    }
    var rest = thread.x;
    var positions = arguments.starts;
    for (var i = 0u; i < arguments.outermost_axis; i++) {
        let axis = arguments.axes[i];
        positions += rest % axis.length * axis.strides;
        rest /= axis.length;
    }
    copy_unit(positions + rest * arguments.axes[arguments.outermost_axis].strides);
}
