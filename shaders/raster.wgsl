// What every pass of the raster engine has. The generator adds WIDTH, and the function `point`.

@group(0) @binding(0) var source: texture_2d<u32>;
@group(0) @binding(1) var tables: texture_2d<u32>;
@group(0) @binding(2) var spectrum: texture_2d<u32>;
// In x, where the filter of this piece of the batch starts in `spectrum`.
@group(0) @binding(3) var<uniform> first_bin: vec4<u32>;

// Floats travel as their bits, because not every driver renders to a float texture.
fn fetch(sheet: texture_2d<u32>, texel: u32) -> vec2<Real> {
    // The fragments after an array's end ask for texels that do not exist.
    let place = min(vec2(texel % WIDTH, texel / WIDTH), textureDimensions(sheet) - 1u);
    return bitcast<vec2<Real>>(textureLoad(sheet, place, 0).xy);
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
