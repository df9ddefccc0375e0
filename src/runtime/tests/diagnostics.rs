//! Tests the log records, the labels of wgpu objects, and the sources of errors.

use std::collections::TryReserveError;
use std::error::Error as _;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Mutex;

use log::{Level, LevelFilter, Log, Metadata, Record};
use naga::front::wgsl::ParseError;

use crate::lock::lock;
use crate::problem::BatchScope;
use crate::runtime::compute::program;
use crate::{Callbacks, Complex32, Context, ContextOptions, Error, ErrorKind, Transform};

/// A logger that keeps this crate's records.
struct Records(Mutex<Vec<(Level, String)>>);

impl Log for Records {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("wgfft")
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let entry = (record.level(), record.args().to_string());
            lock(&self.0).push(entry);
        }
    }

    fn flush(&self) {}
}

fn context(required_limits: wgpu::Limits) -> Context {
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = wgpu::Device::noop(&descriptor);
    Context::from_device(device, queue).unwrap()
}

#[test]
fn the_adapter_plans_compiles_and_fallbacks_are_logged() {
    static RECORDS: Records = Records(Mutex::new(Vec::new()));
    log::set_logger(&RECORDS).unwrap();
    log::set_max_level(LevelFilter::Debug);
    let transform = Transform::c2c(&[91]);
    let gpu = context(wgpu::Limits::default());
    let plans = [(); 2].map(|()| gpu.plan(&transform).unwrap());
    drop(context(wgpu::Limits::downlevel_webgl2_defaults()).plan(&transform).unwrap());
    log::set_max_level(LevelFilter::Off);

    let compiled = plans[0].0.compute().unwrap().compiled(BatchScope::All).unwrap();
    let kernel = program::describe(&compiled.exec_plan.shaders().next().unwrap());
    let records = lock(&RECORDS.0).clone();
    let expected = [
        (Level::Info, &*format!("using {gpu}")),
        (Level::Info, "planned C2C of 91 points (dispatches: 1, scratch: 0 bytes)"),
        (Level::Debug, &plans[0].to_string()),
        (Level::Debug, &format!("compiled a {kernel} in ")),
        (Level::Debug, &format!("cache hit for a {kernel}")),
        (
            Level::Warn,
            "plans will run as render passes: kernels need compute shaders, but this device has none",
        ),
        (Level::Info, "planned C2C of 91 points (render passes: "),
    ];
    for (level, start) in expected {
        let is_logged =
            records.iter().any(|record| record.0 == level && record.1.starts_with(start));
        assert!(is_logged, "no {level} record starts with {start:?} in {records:#?}");
    }
}

#[test]
fn an_error_from_wgpu_keeps_its_source_and_quotes_the_plans_label() {
    // wgpu 30 recognises a buffer of another device only within one instance.
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.backend_options.noop = wgpu::NoopBackendOptions::enabled();
    let instance = wgpu::Instance::new(descriptor);
    let [gpu, other] = [(); 2].map(|()| {
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        Context::open(&ContextOptions::default().adapter(&adapter)).unwrap()
    });
    let plan = gpu.plan(&Transform::c2c(&[64]).in_place()).unwrap();
    let of_another_device = other.buffer::<Complex32>(64).unwrap();
    let error = plan.submit_in_place(&of_another_device).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Device);
    assert!(error.to_string().contains("wgfft C2C of 64 points: pass 1 bind group"), "{error}");
    let clone = error.clone();
    let source = clone.source().unwrap().downcast_ref::<wgpu::Error>().unwrap();
    assert!(error.to_string().contains(&source.to_string()), "{error}");
}

#[test]
fn errors_from_naga_and_from_the_allocator_keep_their_sources() {
    let gpu = context(wgpu::Limits::default());
    let invalid_wgsl = Transform::c2c(&[8]).callbacks(Callbacks::new("fn load( {").load("load"));
    assert!(gpu.plan(&invalid_wgsl).unwrap_err().source().unwrap().is::<ParseError>());

    let far_apart = Transform::r2c(&[8]).batch(2).output_strides(&[1 << 55, 1]);
    let error = gpu.plan(&far_apart).unwrap().run::<f32, Complex32>(&[0.0; 16]).unwrap_err();
    assert!(error.source().unwrap().is::<TryReserveError>());

    assert!(gpu.plan(&Transform::c2c(&[1; 33])).unwrap_err().source().is_none());
}

#[test]
fn an_error_can_cross_threads_and_panics() {
    fn assert_traits<T: Clone + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    assert_traits::<Error>();
}
