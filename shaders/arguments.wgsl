// The values that may differ between two dispatches of one kernel. src/ir/arguments.rs writes them.
//
// In each vec4, x is for the input, y for the output and z for the filter, counted in words of their
// binding. w is for a line's origin: its first point within the longer line that it is a part of.

struct BatchAxis {
    strides: vec4<u32>,
    length: u32,
}

// No member uses @size or @align, because the translation to GLSL drops them.
struct Arguments {
    // Where line 0 starts.
    offsets: vec4<u32>,
    // The strides along a line, and then along the outer axes of a block.
    strides: array<vec4<u32>, 3>,
    // The number of lines in the dispatch.
    lines: u32,
    // The number of workgroups along x. They form a grid, because one dimension may not hold them all.
    grid_width: u32,
    // The number of samples or frames in the input's signal and in the output's, if the kernel serves any.
    signal_lengths: vec2<u32>,
    scale: Real,
    // This is 1 for a forward transform, and -1 for an inverse.
    direction: Real,
    // This is 0.5, hidden from the compiler. src/codegen/stages/real_pre_post.rs says why.
    one_half: Real,
    // The axes along which the lines are numbered, innermost first.
    batch: array<BatchAxis, BATCH_AXES>,
}
