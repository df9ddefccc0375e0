// Schedules several passes within one dispatch. src/ir/fused_arguments.rs writes the arguments.
//
// The data is cut into slabs, each of which goes through all the passes independently of the others.
// Workgroup (x, y) runs tile x of slab y for the first pass. It then runs one tile of each later
// pass, from earlier slabs, whose input is complete by now and still in the cache.
//
// WGSL promises neither an order of workgroups nor that a waiting one lets others progress. So a
// wait is bounded, and a workgroup that gives up abandons its tile. The clean-up dispatch that
// follows runs the abandoned tiles, and returns all of `progress` to zero.

struct PassSchedule {
    // What one step along each slab axis adds to the pass's offsets.
    slab_strides: array<vec4<u32>, 3>,
    // The last slab along slab axis 0 may be narrower than the others. Its batch axes have these lengths.
    last_lengths: vec4<u32>,
    // The number of lines in a slab, and in such a last slab.
    lines: u32,
    last_lines: u32,
    // The number of tiles that this pass has in each slab, and that all earlier passes have together.
    tiles: u32,
    earlier_tiles: u32,
    // How far this pass trails the first one, in whole slabs and further tiles.
    lag_slabs: u32,
    lag_tiles: u32,
}

struct Schedule {
    // The number of slabs along each slab axis, and in all.
    slab_counts: vec3<u32>,
    slabs: u32,
    // The most tiles that any pass has in one slab.
    grid_width: u32,
    // The number of times that a workgroup checks for its input. With 0, every wait fails.
    max_polls: u32,
    passes: array<PassSchedule, PASSES>,
}

struct Progress {
    // Once a wait has run out, no workgroup waits any more. That bounds the time that a dispatch loses.
    has_timed_out: atomic<u32>,
    // First a counter for each slab, of its finished tiles in all passes. Then a word for each tile of
    // each slab, with a bit for each pass that has abandoned that tile.
    words: array<atomic<u32>>,
}

// This bit of a slab's counter is set if the slab has abandoned tiles.
const HAS_ABANDONED_TILES = 1u << 31u;

// One tile of one pass.
struct Task {
    pass_index: u32,
    slab: u32,
    tile: u32,
    // Whether the pass has such a slab and such a tile.
    exists: bool,
}

// The slab of the task that is running.
var<private> slab_offsets: vec4<u32>;
var<private> slab_lines: u32;
var<private> is_last_slab: bool;

// Returns the `decision` of thread 0 in all threads. It borrows a word from the exchanges, because one
// more word could cost a compute unit a whole workgroup. So a barrier has to precede this.
fn broadcast(thread: u32, decision: bool) -> bool {
    if thread == 0u {
        workgroup_memory[0] = WorkgroupWord(Real(decision));
    }
    return any(workgroupUniformLoad(&workgroup_memory[0]) != WorkgroupWord());
}

// Returns the task that a workgroup of the fused dispatch has in one pass.
fn scheduled_task(pass_index: u32, group: vec3<u32>) -> Task {
    let lag_tiles = fused.schedule.passes[pass_index].lag_tiles;
    let wraps = u32(group.x < lag_tiles);
    let tile = group.x + wraps * fused.schedule.grid_width - lag_tiles;
    // Before the first slab, this wraps around to a very large number.
    let slab = group.y - wraps - fused.schedule.passes[pass_index].lag_slabs;
    let exists = slab < fused.schedule.slabs && tile < fused.schedule.passes[pass_index].tiles;
    return Task(pass_index, slab, tile, exists);
}

fn enter_slab(task: Task) {
    let counts = fused.schedule.slab_counts;
    var index = vec3(task.slab, 0u, 0u);
    if SLAB_AXES > 1 {
        index = vec3(index.x % counts.x, index.x / counts.x, 0u);
    }
    if SLAB_AXES > 2 {
        index = vec3(index.x, index.y % counts.y, index.y / counts.y);
    }
    let own = &fused.schedule.passes[task.pass_index];
    slab_offsets = index.x * (*own).slab_strides[0]
        + index.y * (*own).slab_strides[1]
        + index.z * (*own).slab_strides[2];
    is_last_slab = index.x + 1u == counts.x;
    slab_lines = select((*own).lines, (*own).last_lines, is_last_slab);
}

fn abandoned_passes_word(task: Task) -> u32 {
    return fused.schedule.slabs + task.slab * fused.schedule.grid_width + task.tile;
}

// Returns whether all the earlier passes have finished the task's slab.
fn has_input(task: Task) -> bool {
    let finished_tiles = atomicLoad(&progress.words[task.slab]) & ~HAS_ABANDONED_TILES;
    return finished_tiles >= fused.schedule.passes[task.pass_index].earlier_tiles;
}

// Returns whether the task's input became complete in time. Otherwise it abandons the task.
fn wait_or_abandon(task: Task) -> bool {
    for (var poll = 0u; poll < fused.schedule.max_polls; poll++) {
        let has_timed_out = atomicLoad(&progress.has_timed_out) != 0u;
        if has_input(task) {
            return true;
        }
        if has_timed_out {
            break;
        }
    }
    atomicStore(&progress.has_timed_out, 1u);
    atomicOr(&progress.words[task.slab], HAS_ABANDONED_TILES);
    atomicOr(&progress.words[abandoned_passes_word(task)], 1u << task.pass_index);
    return false;
}

// Counts the `previous` task as finished if it `has_run`, and returns whether the `next` one can run.
fn advance(thread: u32, previous: Task, has_run: bool, next: Task) -> bool {
    let is_ready = thread == 0u && next.exists && fused.schedule.max_polls > 0u && has_input(next);
    // This orders the previous task's stores before its count, and the check above before the next
    // task's loads. Usually the input is complete by now, and one barrier serves both.
    storageBarrier();
    if thread == 0u && has_run {
        atomicAdd(&progress.words[previous.slab], 1u);
    }
    if !next.exists {
        return false;
    }
    if broadcast(thread, is_ready) {
        return true;
    }
    let became_ready = thread == 0u && wait_or_abandon(next);
    storageBarrier();
    return broadcast(thread, became_ready);
}

// For the clean-up: resets the counters of a slab, and returns whether it has abandoned tiles.
fn reset_slab(thread: u32, slab: u32) -> bool {
    var counter = 0u;
    if thread == 0u {
        atomicStore(&progress.has_timed_out, 0u);
        counter = atomicExchange(&progress.words[slab], 0u);
    }
    return broadcast(thread, (counter & HAS_ABANDONED_TILES) != 0u);
}

// For the clean-up: clears the mark of an abandoned task, and returns whether the task had it.
fn take_if_abandoned(thread: u32, task: Task) -> bool {
    let mark = 1u << task.pass_index;
    var marks = 0u;
    if thread == 0u {
        marks = atomicAnd(&progress.words[abandoned_passes_word(task)], ~mark);
    }
    workgroupBarrier();
    return broadcast(thread, (marks & mark) != 0u);
}
