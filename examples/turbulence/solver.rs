//! Integrates the vorticity equation `∂ω/∂t = -u·∇ω + ν ∇²ω` in Fourier space, on the device.

use anyhow::Result;
use wgfft::{BoundPlan, Callbacks, Complex32, Context, Norm, Plan, Transform, wgpu};

use super::spectrum::{Spectrum, max_wavenumber};

/// The number of fields that `fields.wgsl` supplies.
const FIELDS: usize = 4;

/// The number of values in a `Mode` of `mode.wgsl`.
const MODE_VALUES: usize = 3;

/// The most steps that are submitted before the host waits, which bounds the queue's memory.
const QUEUED_STEPS: usize = 32;

/// An explicit Runge-Kutta method in which each stage uses only the one before it. Each entry has the
/// weight of a stage's derivative in the result, and its weight in the next stage.
pub type Method = &'static [(f64, f64)];

pub const EULER: Method = &[(1.0, 0.0)];
pub const RK4: Method = &[(1.0 / 6.0, 0.5), (1.0 / 3.0, 0.5), (1.0 / 3.0, 1.0), (1.0 / 6.0, 0.0)];

pub struct Steps {
    pub method: Method,
    pub viscosity: f64,
    pub time_step: f64,
    pub count: usize,
}

pub struct Solver {
    gpu: Context,
    /// The number of grid points along each side.
    pub size: usize,
    /// A `Mode` of `mode.wgsl` for each Fourier mode.
    state: wgpu::Buffer,
    /// The velocity and the vorticity's gradient on the fine grid.
    fields: wgpu::Buffer,
    /// The inverse transform from the state to the fields.
    pub to_fields: Plan,
    /// The forward transform of the nonlinear term, which advances the state by one stage.
    pub stage: Plan,
}

impl Solver {
    pub fn new(gpu: &Context, size: usize) -> Result<Self> {
        // The 3/2 rule: on this finer grid, no alias of a product reaches a mode that is kept.
        let fine = 3 * size / 2;
        let forward = Transform::r2c(&[fine, fine]).resize_spectrum(&[size, size]);
        let forward = forward.normalize(Norm::Forward);
        let load_modes = callbacks(include_str!("fields.wgsl"), size).replace_input("field_mode");
        let to_fields = gpu.plan(&forward.clone().inverse().batch(FIELDS).callbacks(load_modes))?;
        let advance = callbacks(include_str!("stage.wgsl"), size).replace_input("advection");
        let stage = gpu.plan(&forward.callbacks(advance.replace_output("advance")))?;

        let state = gpu.buffer::<[Complex32; MODE_VALUES]>(size * (size / 2 + 1))?;
        let fields = gpu.buffer::<f32>(to_fields.output().span())?;
        let to_fields = to_fields.with_binding("state", &state)?;
        let stage = stage.with_binding("state", &state)?.with_binding("fields", &fields)?;
        Ok(Self { gpu: gpu.clone(), size, state, fields, to_fields, stage })
    }

    pub fn set_vorticity(&self, vorticity: &Spectrum) -> Result<()> {
        let state = Vec::from_iter(vorticity.modes.iter().map(|&mode| [mode; MODE_VALUES]));
        Ok(self.gpu.write(&self.state, &state)?)
    }

    pub fn vorticity(&self) -> Result<Spectrum> {
        let state: Vec<[Complex32; MODE_VALUES]> = self.gpu.download(&self.state)?;
        Ok(Spectrum { size: self.size, modes: state.iter().map(|mode| mode[0]).collect() })
    }

    /// Interpolates the vorticity to a grid of `side` × `side` points.
    pub fn vorticity_on_grid(&self, side: usize) -> Result<Vec<f32>> {
        let to_grid = Transform::c2r(&[side, side]).resize_spectrum(&[self.size, self.size]);
        let strides = [MODE_VALUES * (self.size / 2 + 1), MODE_VALUES];
        let grid = self.gpu.buffer::<f32>(side * side)?;
        self.gpu.plan(&to_grid.input_strides(&strides))?.submit(&self.state, &grid)?;
        Ok(self.gpu.download(&grid)?)
    }

    /// Returns a time step at which RK4 is stable for the present flow.
    pub fn stable_time_step(&self, viscosity: f64) -> Result<f64> {
        self.to_fields.submit((), &self.fields)?;
        let velocity: Vec<f32> = self.gpu.download(self.fields.slice(..self.fields.size() / 2))?;
        let (u, v) = velocity.split_at(velocity.len() / 2);
        let speed = u.iter().zip(v).map(|(u, v)| u.abs() + v.abs()).fold(0.0, f32::max);
        let k = f64::from(max_wavenumber(self.size));
        // RK4 is stable up to about 2.8 on both axes. The margin allows for speeds that rise later.
        Ok(2.0 / (f64::from(speed) * k + 2.0 * viscosity * k * k))
    }

    /// Takes the steps. Each is one submit, and transfers nothing to or from the host.
    pub fn advance(&self, steps: &Steps) -> Result<()> {
        let to_fields = self.to_fields.bind((), &self.fields)?;
        let stages = steps.method.iter().map(|&weights| self.bind_stage(steps, weights));
        let stages = stages.collect::<Result<Vec<_>>>()?;
        for step in 1..=steps.count {
            self.gpu.submit_pass(|pass| {
                for stage in &stages {
                    to_fields.dispatch(pass);
                    stage.dispatch(pass);
                }
            })?;
            if step % QUEUED_STEPS == 0 {
                self.gpu.wait()?;
            }
        }
        Ok(())
    }

    /// Binds the forward transform to its own `Stage` of `stage.wgsl`.
    fn bind_stage(&self, steps: &Steps, (in_sum, in_next): (f64, f64)) -> Result<BoundPlan> {
        let stage = [steps.viscosity, in_sum * steps.time_step, in_next * steps.time_step, 0.0];
        let stage = self.gpu.upload(&stage.map(|value| value as f32))?;
        Ok(self.stage.with_binding("stage", &stage)?.bind((), ())?)
    }
}

fn callbacks(source: &str, size: usize) -> Callbacks {
    Callbacks::new(&[include_str!("mode.wgsl"), source].concat()).constant("size", size)
}
