// The least that kernels ask of a driver. It is compiled, and never run.

@group(0) @binding(0) var<storage, read_write> sink: array<u32>;

@compute @workgroup_size(1)
fn main() {
    sink[0] = 1u;
}
