//! Tests of host data that comes from a `Source` or goes to a `Sink`.

use std::error::Error as _;
use std::io;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use wgfft::ErrorKind::{InvalidArgument, Io};
use wgfft::{Complex32, Sink, Source, Transform, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{gpu, limited};
use wgfft_testkit::oracle::noise;

/// An array that is read in short slices, and that fails from the element `fails_from` on.
pub struct Array {
    values: Mutex<Vec<Complex32>>,
    pub fails_from: usize,
    /// Whether the array can be read while it is a sink.
    pub is_readable: bool,
    /// The number of elements that have been written, counting repeats.
    pub written: AtomicUsize,
}

impl Array {
    pub fn new(values: Vec<Complex32>) -> Self {
        Self {
            values: values.into(),
            fails_from: usize::MAX,
            is_readable: false,
            written: 0.into(),
        }
    }

    fn filled(length: usize) -> Self {
        Self::new(vec![Complex32::new(7.0, 7.0); length])
    }

    pub fn to_vec(&self) -> Vec<Complex32> {
        self.values.lock().unwrap().clone()
    }

    fn check(&self, end: usize) -> io::Result<()> {
        if end > self.fails_from { Err(io::ErrorKind::Interrupted.into()) } else { Ok(()) }
    }
}

impl Source<Complex32> for Array {
    fn length(&self) -> usize {
        self.values.lock().unwrap().len()
    }

    fn read(&self, range: Range<usize>, consume: &mut dyn FnMut(&[Complex32])) -> io::Result<()> {
        self.check(range.end)?;
        self.values.lock().unwrap()[range].chunks(100).for_each(consume);
        Ok(())
    }
}

impl Sink<Complex32> for Array {
    fn length(&self) -> usize {
        Source::length(self)
    }

    fn write(&self, start: usize, values: &[Complex32]) -> io::Result<()> {
        self.check(start + values.len())?;
        self.written.fetch_add(values.len(), Ordering::Relaxed);
        self.values.lock().unwrap()[start..][..values.len()].copy_from_slice(values);
        Ok(())
    }

    fn as_source(&self) -> Option<&dyn Source<Complex32>> {
        self.is_readable.then_some(self)
    }
}

/// A source that supplies this many elements, whatever it is asked for.
struct Miscounting(usize);

impl Source<Complex32> for Miscounting {
    fn length(&self) -> usize {
        8
    }

    fn read(&self, _: Range<usize>, consume: &mut dyn FnMut(&[Complex32])) -> io::Result<()> {
        consume(&vec![Complex32::ONE; self.0]);
        Ok(())
    }
}

pub fn samples(count: usize) -> Vec<Complex32> {
    bytemuck::cast_slice(&noise(2 * count, 8)).to_vec()
}

#[test]
fn a_source_and_a_sink_give_the_result_of_slices() {
    let small = limited(wgpu::Limits { max_buffer_size: 1 << 16, ..Default::default() });
    // The large batch takes several threads, and the small device takes many chunks.
    for (gpu, rows) in [(gpu(), 100_003), (&small, 5003)] {
        for strides in [[4, 1], [5, 1], [1, rows]] {
            let transform = Transform::c2c(&[4]).batch(rows).output_offset(3);
            let plan = gpu.plan(&transform.input_strides(&strides).output_strides(&strides));
            let plan = plan.unwrap();
            let (input, sink) = (samples(plan.input().span()), Array::filled(plan.output().span()));
            let mut expected = sink.to_vec();
            plan.run_into(&input, &mut expected).unwrap();
            plan.run_with(&Array::new(input), &sink).unwrap();
            assert!(sink.to_vec() == expected, "{plan}");
        }
    }
}

#[test]
fn the_source_and_the_sink_may_be_the_same_storage() {
    let small = limited(wgpu::Limits { max_buffer_size: 1 << 16, ..Default::default() });
    let plan = small.plan(&Transform::c2c(&[4, 5003]).axes(&[0])).unwrap();
    let data = Array::new(samples(4 * 5003));
    let expected: Vec<Complex32> = plan.run(&data.to_vec()).unwrap();
    plan.run_with(&data, &data).unwrap();
    assert!(data.to_vec() == expected);
}

#[test]
fn a_buffer_is_written_from_a_source_and_read_into_a_sink() {
    let (source, sink) = (Array::new(samples(300_001)), Array::filled(300_001));
    let buffer = gpu().buffer::<Complex32>(300_002).unwrap();
    gpu().write_with(buffer.slice(4..), &source).unwrap();
    gpu().read_with(buffer.slice(4..), &sink).unwrap();
    assert!(sink.to_vec() == source.to_vec());
    assert_error(gpu().write_with(buffer.slice(16..), &source), InvalidArgument, &["2400008"]);
}

#[test]
fn a_failure_ends_the_run_and_leaves_the_plan_usable() {
    let plan = gpu().plan(&Transform::c2c(&[4]).batch(2)).unwrap();
    let (good, failing) = (Array::filled(8), Array { fails_from: 5, ..Array::filled(8) });
    assert_error(plan.run_with(&failing, &good), Io, &["the source failed"]);
    assert_error(plan.run_with(&good, &failing), Io, &["the sink failed"]);
    let error = plan.run_with(&failing, &good).unwrap_err();
    let cause = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
    assert_eq!(cause.kind(), io::ErrorKind::Interrupted);
    plan.run_with(&good, &good).unwrap();
    assert_eq!(good.to_vec()[4], Complex32::new(28.0, 28.0));
}

#[test]
fn wrong_lengths_are_refused() {
    let plan = gpu().plan(&Transform::c2c(&[4]).batch(2)).unwrap();
    let sink = Array::filled(8);
    assert_error(plan.run_with(&Array::filled(9), &sink), InvalidArgument, &["[9, 8]", "[8, 8]"]);
    assert_error(plan.run_with(&Miscounting(7), &sink), Io, &["64 bytes", "supplied 56"]);
    assert_error(plan.run_with(&Miscounting(9), &sink), Io, &["64 bytes", "supplied 72"]);
}

/// A rayon thread that waited for the library's threads would start another of these jobs meanwhile.
#[test]
fn rayon_jobs_may_hold_a_lock_during_a_large_transfer() {
    let data = samples(300_000);
    let buffer = Mutex::new(gpu().buffer::<Complex32>(data.len()).unwrap());
    let gpu = gpu();
    (0..16).into_par_iter().with_max_len(1).for_each(|_| {
        let buffer = buffer.lock().unwrap();
        gpu.write(&*buffer, &data).unwrap();
        assert!(gpu.download::<Complex32>(&*buffer).unwrap() == data);
    });
}
