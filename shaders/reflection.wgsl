// Returns the sample at `time` of a signal that is reflected at both ends, as often as necessary.
fn reflected_sample(time: i32, samples: u32) -> u32 {
    let period = max(2u * samples - 2u, 1u);
    var phase = u32(abs(time));
    // Only a very short signal repeats, so the others skip the division.
    if phase > period {
        phase %= period;
    }
    return min(phase, period - phase);
}
