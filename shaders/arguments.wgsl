// What may differ between two dispatches of one kernel. `Arguments` in src/kernel/arguments.rs
// writes it. In each vec2, x belongs to the input and y to the output, and both count words of
// their binding.

struct BatchAxis {
    strides: vec2<u32>,
    @size(8) length: u32,
}

struct Arguments {
    offsets: vec2<u32>,
    // From one element of a line to the next.
    strides: vec2<u32>,
    lines: u32,
    // The workgroups form a grid, because one dimension may not hold them all.
    grid_width: u32,
    scale: f32,
    // 1 forward, -1 inverse.
    direction: f32,
    // Innermost first.
    batch: array<BatchAxis, BATCH_AXES>,
}
