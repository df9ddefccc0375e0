//! How planning's time and host memory grow with a problem's size. Each case has a fresh context.

use std::time::Instant;

use anyhow::Result;
use wgfft::{Basis, Context, Mode, Stft, Transform, Window};

type Kind = fn(usize) -> Transform;

const CASES: [(&str, [usize; 2], Kind); 8] = [
    ("C2C of 1024, a batch of", [32768, 327680], |n| Transform::c2c(&[1024]).batch(n)),
    ("C2C of", [1 << 20, 10 << 20], |n| Transform::c2c(&[n])),
    ("C2C of the prime", [1_000_003, 10_000_019], |n| Transform::c2c(&[n])),
    ("C2C of a square of", [1024, 3240], |n| Transform::c2c(&[n, n])),
    ("C2C of 2 × 2 × ..., of rank", [3, 28], |n| Transform::c2c(&vec![2; n])),
    ("Windowed DCT-II of", [1 << 20, 10 << 20], |n| {
        Transform::r2r(&[n], &[Basis::Dct2]).window(0, Window::HANN)
    }),
    ("Convolution with 1001 taps of", [1_000_000, 10_000_000], |n| {
        Transform::convolve_real(&[n], &[1001], Mode::Same)
    }),
    ("Inverse STFT of", [1_000_000, 10_000_000], |n| {
        Transform::stft_real(Stft::new(n, 1024)).inverse()
    }),
];

fn main() -> Result<()> {
    eprintln!("adapter: {}", Context::new()?);
    println!("case\tplanning ms\tpeak heap KiB\ttables KiB");
    for (name, sizes, kind) in CASES {
        for size in sizes {
            let (gpu, mut plan, start) = (Context::new()?, None, Instant::now());
            // It counts this thread, which makes the tables. Others may compile kernels.
            let heap = allocation_counter::measure(|| plan = Some(gpu.plan(&kind(size))));
            let (time, heap) = (start.elapsed().as_millis(), heap.bytes_max >> 10);
            match plan.transpose() {
                Ok(plan) => {
                    let text = plan.map(|plan| plan.to_string()).unwrap_or_default();
                    let words = text.split_whitespace().skip_while(|&word| word != "tables:");
                    let tables: u64 = words.skip(1).take(1).collect::<String>().parse()?;
                    println!("{name} {size}\t{time}\t{heap}\t{}", tables >> 10);
                }
                Err(error) => println!("{name} {size}\t{error}"),
            }
        }
    }
    Ok(())
}
