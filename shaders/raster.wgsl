// What every pass of the raster engine has. The generator adds its constants, and `point`.

// The pass's array, and from ANNEX on its tables and its filter's spectrum.
@group(0) @binding(0) var source: texture_2d<u32>;

// Floats travel as their bits, because not every driver renders to a float texture.
fn fetch(texel: u32) -> vec2<Real> {
    // The fragments after an array's end ask for texels that do not exist.
    let place = min(vec2(texel % WIDTH, texel / WIDTH), textureDimensions(source) - 1u);
    return bitcast<vec2<Real>>(textureLoad(source, place, 0).xy);
}

fn annexed(entry: u32) -> vec2<Real> {
    if SOURCE_IS_COMPLEX {
        return fetch(ANNEX + entry);
    }
    return vec2(fetch(ANNEX + 2u * entry).x, fetch(ANNEX + 2u * entry + 1u).x);
}

// One triangle over the whole target.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner % 2u) * 4.0 - 1.0, f32(corner / 2u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn shade(@builtin(position) place: vec4<f32>) -> @location(0) vec4<u32> {
    let value = point(u32(place.y) * WIDTH + u32(place.x));
    return vec4(bitcast<vec2<u32>>(value), 0u, 0u);
}
