// The extra arguments of a kernel that combines the results of several lines. src/ir/accumulation.rs
// writes them.
//
// The terms along the reduced axis are cut into runs, and each run gives one result. A line of the tile
// goes through the terms of one run, in a loop around the whole kernel.
struct Terms {
    // What the next term adds to the input, the filter and the origin, and the next run to the output.
    // The first vector is for addresses, and the second for the numbers that callbacks get.
    strides: array<vec4<u32>, 2>,
    // The distances between the two inputs of a cross spectrum, likewise.
    pair_strides: array<vec4<u32>, 2>,
    // Lines are numbered run by run.
    lines_per_run: u32,
    run_length: u32,
    // The dispatch has the terms from `first` up to `end`, counted from the start of its first run.
    first: u32,
    end: u32,
    iterations: u32,
    // If this is not 0, every result is combined with what the output holds already.
    adds_to_output: u32,
    // The factor of each result.
    weight: Real,
}

var<private> iteration: u32;

fn run_of(line: u32) -> u32 {
    return line / terms.lines_per_run;
}

fn current_term(run: u32) -> u32 {
    return max(run * terms.run_length, terms.first) + iteration / LINES_PER_TERM;
}

fn end_of_run(run: u32) -> u32 {
    return min((run + 1u) * terms.run_length, terms.end);
}

// All lines of a workgroup need the same number of iterations, so a short run repeats its last term.
fn term_offsets(run: u32, vector: u32) -> vec4<u32> {
    let term = min(current_term(run), end_of_run(run) - 1u) - terms.first;
    let in_pair = iteration % LINES_PER_TERM;
    return vec4(term, run, term, term) * terms.strides[vector] + in_pair * terms.pair_strides[vector];
}

// Returns whether this iteration completes a term that is not such a repeat.
fn completes_term(run: u32) -> bool {
    return (iteration + 1u) % LINES_PER_TERM == 0u && current_term(run) < end_of_run(run);
}

// Returns whether the output holds the result of earlier terms.
fn continues_output(run: u32) -> bool {
    return terms.adds_to_output != 0u || (run == 0u && terms.first > 0u);
}
