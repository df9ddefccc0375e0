alias Real = f32;
const BATCH_AXES = 1;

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

@group(0) @binding(0) var<uniform> arguments: Arguments;
@group(0) @binding(1) var<storage, read_write> sink: array<vec2<Real>>;
@group(0) @binding(2) var<storage> source: array<vec2<Real>>;
@group(0) @binding(3) var<storage> tables: array<vec2<Real>>;
var<workgroup> workgroup_memory: array<vec2<Real>, 319>;

// A line past the end starts where the last one does, so that loads need no guard.
fn line_start(line: u32) -> vec4<u32> {
    var rest = min(line, arguments.lines - 1u);
    var start = arguments.offsets;
    return start + rest * arguments.batch[0].strides;
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first_line = (group.y * arguments.grid_width + group.x) * 16u;
    let line_count = arguments.lines;

    // load
    let v0 = (thread) / 4u;
    let v1 = first_line + v0;
    let v2 = line_start(v1).x;
    let v3 = (thread) % 4u;
    let v4 = source[v2 + v3];
    let v5 = source[v2 + v3 + 4u];
    let v6 = source[v2 + v3 + 8u];
    let v7 = source[v2 + v3 + 12u];

    // conjugate if inverse
    let v8 = arguments.direction;
    let v9 = v4.y * v8;
    let v10 = v5.y * v8;
    let v11 = v6.y * v8;
    let v12 = v7.y * v8;

    // radix 4
    let v13 = v4.x + v6.x;
    let v14 = v9 + v11;
    let v15 = v4.x - v6.x;
    let v16 = v9 - v11;
    let v17 = v5.x + v7.x;
    let v18 = v10 + v12;
    let v19 = v5.x - v7.x;
    let v20 = v10 - v12;
    let v21 = v13 + v17;
    let v22 = v14 + v18;
    let v23 = v13 - v17;
    let v24 = v14 - v18;
    let v25 = v15 + v20;
    let v26 = v16 - v19;
    let v27 = v15 - v20;
    let v28 = v16 + v19;

    // exchange
    let v29 = v0 * 20u + v3 * 4u + v3;
    let v30 = v0 * 20u + v3;
    workgroup_memory[v29] = vec2(v21, v22);
    workgroup_memory[v29 + 1u] = vec2(v25, v26);
    workgroup_memory[v29 + 2u] = vec2(v23, v24);
    workgroup_memory[v29 + 3u] = vec2(v27, v28);
    workgroupBarrier();
    let v31 = workgroup_memory[v30];
    let v32 = workgroup_memory[v30 + 5u];
    let v33 = workgroup_memory[v30 + 10u];
    let v34 = workgroup_memory[v30 + 15u];

    // radix 4
    let v35 = tables[v3];
    let v36 = v32.x * v35.x - v32.y * v35.y;
    let v37 = v32.x * v35.y + v32.y * v35.x;
    let v38 = tables[v3 + 4u];
    let v39 = v33.x * v38.x - v33.y * v38.y;
    let v40 = v33.x * v38.y + v33.y * v38.x;
    let v41 = v38.x * v35.x - v38.y * v35.y;
    let v42 = v38.x * v35.y + v38.y * v35.x;
    let v43 = v34.x * v41 - v34.y * v42;
    let v44 = v34.x * v42 + v34.y * v41;
    let v45 = v31.x + v39;
    let v46 = v31.y + v40;
    let v47 = v31.x - v39;
    let v48 = v31.y - v40;
    let v49 = v36 + v43;
    let v50 = v37 + v44;
    let v51 = v36 - v43;
    let v52 = v37 - v44;
    let v53 = v45 + v49;
    let v54 = v46 + v50;
    let v55 = v45 - v49;
    let v56 = v46 - v50;
    let v57 = v47 + v52;
    let v58 = v48 - v51;
    let v59 = v47 - v52;
    let v60 = v48 + v51;

    // conjugate if inverse, scale
    let v61 = arguments.scale;
    let v62 = v61 * v8;
    let v63 = v53 * v61;
    let v64 = v54 * v62;
    let v65 = v57 * v61;
    let v66 = v58 * v62;
    let v67 = v55 * v61;
    let v68 = v56 * v62;
    let v69 = v59 * v61;
    let v70 = v60 * v62;

    // store
    let v71 = line_start(v1).y;
    if (v1 < line_count) {
        sink[v71 + v3] = vec2(v63, v64);
        sink[v71 + v3 + 4u] = vec2(v65, v66);
        sink[v71 + v3 + 8u] = vec2(v67, v68);
        sink[v71 + v3 + 12u] = vec2(v69, v70);
    }
}
