//! Runs examples in an empty folder.

use std::fs;
use std::process::{Command, Output};
use std::sync::LazyLock;

use bytemuck::Pod;
use tempfile::TempDir;
use wgfft::{Context, wgpu};

/// The device that the examples find too.
pub static GPU: LazyLock<Context> = LazyLock::new(|| Context::new().unwrap());

/// Only Vulkan has it. Elsewhere the examples have to refuse doubles.
pub fn has_f64() -> bool {
    GPU.device().features().contains(wgpu::Features::SHADER_F64)
}

pub struct Shell(TempDir);

impl Shell {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn write<T: Pod>(&self, name: &str, data: &[T]) {
        fs::write(self.0.path().join(name), bytemuck::cast_slice(data)).unwrap();
    }

    pub fn read<T: Pod>(&self, name: &str) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&fs::read(self.0.path().join(name)).unwrap())
    }

    /// `line` is an example's name and its arguments, between spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let examples =
            std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples");
        let mut command = Command::new(examples.join(words.next().unwrap()));
        command.args(words).current_dir(&self.0);
        command
    }

    /// Returns the standard output.
    #[track_caller]
    pub fn succeed(&self, line: &str) -> String {
        let output = self.run(line);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && errors.contains("adapter: "), "{line}: {errors}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The example must refuse, give the `cause`, and leave the file `precious` as it was.
    #[track_caller]
    pub fn refuse(&self, line: &str, cause: &str, precious: &str) {
        self.write(precious, b"precious");
        assert_refusal(&self.run(line), cause);
        assert_eq!(self.read::<u8>(precious), b"precious", "{line}");
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().expect("`cargo build --examples` comes first")
    }
}

#[track_caller]
pub fn assert_refusal(output: &Output, cause: &str) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{output:?}");
    assert!(errors.contains("error: ") && errors.contains(cause), "{cause:?} is not in {errors:?}");
}

/// `--explain` printed so many plans: each of one dispatch, unless they say that they cannot compute.
#[track_caller]
pub fn assert_plans_of_one_dispatch(output: &str, plans: usize) {
    let sign = if GPU.can_compute() { "\ndispatches: 1\n" } else { "in render passes" };
    assert_eq!(output.matches(sign).count(), plans, "{output}");
}

/// The red, green and blue bytes of a PNG file.
pub fn pixels(file: &[u8]) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

#[track_caller]
pub fn assert_picture(file: &[u8]) {
    let pixels = pixels(file);
    let coloured = pixels.chunks(3).filter(|pixel| pixel[0] != pixel[2]).count();
    assert!(coloured > pixels.len() / 3 / 2, "only {coloured} pixels are coloured");
}
