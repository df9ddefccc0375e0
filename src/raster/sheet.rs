//! Textures that hold arrays, and the copies between them and buffers.

use wgpu::{TextureFormat, TextureUsages};

use super::{Canvas, Recipe};

/// An array's texels, row after row.
#[derive(Clone)]
pub struct Sheet(pub(super) wgpu::TextureView);

/// Those that a recipe's arrays take turns in, once for each array.
#[derive(Clone)]
pub struct Sheets(pub Vec<Sheet>);

impl Sheet {
    pub fn new(device: &wgpu::Device, canvas: Canvas, texels: usize, is_complex: bool) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("wgfft sheet"),
            size: extent(texels.min(canvas.width), texels.div_ceil(canvas.width)),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: format(is_complex),
            usage: TextureUsages::TEXTURE_BINDING
                | TextureUsages::RENDER_ATTACHMENT
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self(texture.create_view(&Default::default()))
    }

    /// Takes its first `texels` from the start of a buffer.
    pub fn fill(&self, encoder: &mut wgpu::CommandEncoder, from: &wgpu::Buffer, texels: usize) {
        for (buffer, texture, size) in self.rectangles(from, texels) {
            encoder.copy_buffer_to_texture(buffer, texture, size);
        }
    }

    /// The opposite.
    pub fn empty(&self, encoder: &mut wgpu::CommandEncoder, into: &wgpu::Buffer, texels: usize) {
        for (buffer, texture, size) in self.rectangles(into, texels) {
            encoder.copy_texture_to_buffer(texture, buffer, size);
        }
    }

    /// The whole rows, and the start of the next.
    fn rectangles<'a>(
        &'a self,
        buffer: &'a wgpu::Buffer,
        texels: usize,
    ) -> impl Iterator<
        Item = (wgpu::TexelCopyBufferInfo<'a>, wgpu::TexelCopyTextureInfo<'a>, wgpu::Extent3d),
    > {
        let texture = self.0.texture();
        let pitch = texture.width() * texture.format().block_copy_size(None).unwrap_or_default();
        let (rows, rest) = (texels / texture.width() as usize, texels % texture.width() as usize);
        let parts = [(0, extent(texture.width() as usize, rows)), (rows as u32, extent(rest, 1))];
        parts.into_iter().filter(|(_, size)| size.width * size.height > 0).map(move |(y, size)| {
            let layout = wgpu::TexelCopyBufferLayout {
                offset: u64::from(y) * u64::from(pitch),
                bytes_per_row: (size.height > 1).then_some(pitch),
                rows_per_image: None,
            };
            let origin = wgpu::Origin3d { y, ..Default::default() };
            let texture = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
            (wgpu::TexelCopyBufferInfo { buffer, layout }, texture, size)
        })
    }
}

impl Sheets {
    pub fn new(device: &wgpu::Device, canvas: Canvas, recipe: &Recipe) -> Self {
        let (texels, mut made) = (recipe.sheet_texels(), [const { None }; 4]);
        let sheets = recipe.arrays().enumerate().map(|(i, array)| {
            let new = || Sheet::new(device, canvas, texels[array.sheet(i)], array.is_complex);
            made[array.sheet(i)].get_or_insert_with(new).clone()
        });
        Self(sheets.collect())
    }
}

pub(super) fn format(is_complex: bool) -> TextureFormat {
    if is_complex { TextureFormat::Rg32Uint } else { TextureFormat::R32Uint }
}

fn extent(width: usize, height: usize) -> wgpu::Extent3d {
    wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 }
}
