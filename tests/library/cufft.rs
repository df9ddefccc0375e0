//! `PlanMany` means what `cufftPlanMany` does. `tests/data/README.md` describes the recordings.

use serde::Deserialize;
use wgfft::Transform;
use wgfft::cufft::{PlanMany, Type};

use crate::case::{SMALL_SAMPLE_TOLERANCE, is_smooth};
use crate::devices::gpu;
use crate::oracle::{noise, relative_error};

#[derive(Debug, Deserialize)]
struct Call {
    r#type: String,
    n: Vec<usize>,
    batch: usize,
    inembed: Option<Vec<usize>>,
    istride: usize,
    idist: usize,
    onembed: Option<Vec<usize>>,
    ostride: usize,
    odist: usize,
    inverse: bool,
    in_place: bool,
    input: [usize; 2],
    output: [usize; 2],
}

impl Call {
    /// `None` for f64, higher ranks and large prime factors.
    fn supported(&self) -> Option<Transform> {
        let kind = match self.r#type.as_str() {
            "c2c" => Type::C2C,
            "r2c" => Type::R2C,
            "c2r" => Type::C2R,
            _ => return None,
        };
        let mut call = PlanMany::new(kind, &self.n, self.batch);
        if let (Some(inembed), Some(onembed)) = (&self.inembed, &self.onembed) {
            call = call.input(inembed, self.istride, self.idist).output(
                onembed,
                self.ostride,
                self.odist,
            );
        }
        if self.in_place {
            call = call.in_place();
        }
        let transform = if self.inverse { call.inverse() } else { call.forward() };
        matches!(self.n[..], [n] if is_smooth(n)).then(|| transform.unwrap())
    }

    fn assert_matches(&self, transform: &Transform) {
        let recorded = |[offset, length]: [usize; 2]| -> Vec<f32> {
            bytemuck::pod_collect_to_vec(&include_bytes!("../data/cufft.bin")[offset..][..length])
        };
        let (input, expected) = (recorded(self.input), recorded(self.output));
        let bits = |floats: &[f32]| floats.iter().map(|x| x.to_bits()).collect::<Vec<_>>();
        let plan = gpu().plan(transform).unwrap();

        let mut before = noise(expected.len().max(input.len()), 8);
        if self.in_place {
            before[..input.len()].copy_from_slice(&input);
        }
        let output = gpu().upload(&before).unwrap();
        if self.in_place {
            plan.submit_in_place(&output).unwrap();
        } else {
            let source = gpu().upload(&input).unwrap();
            plan.submit(&source, &output).unwrap();
            assert_eq!(gpu().download::<u32>(&source).unwrap(), bits(&input), "{self:?}");
        }

        let mut after: Vec<f32> = gpu().download(&output).unwrap();
        let width = plan.output().element().bytes() / 4;
        let addressed =
            expected.iter().enumerate().filter(|(i, _)| !expected[i - i % width].is_nan());
        let error = relative_error(
            addressed.map(|(i, &x)| (std::mem::replace(&mut after[i], before[i]), x.into())),
        );
        assert!(error <= SMALL_SAMPLE_TOLERANCE, "error {error:.2e} in {self:?}");
        assert_eq!(bits(&after), bits(&before), "a gap was written in {self:?}");
    }
}

#[test]
fn the_recorded_calls_that_are_supported_match() {
    let calls = include_str!("../data/cufft.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Call>(line).unwrap());
    let supported: Vec<_> = calls.filter_map(|call| Some((call.supported()?, call))).collect();
    assert_eq!(supported.len(), 25);
    supported.iter().for_each(|(transform, call)| call.assert_matches(transform));
}

#[test]
fn the_first_embed_is_never_used() {
    let call =
        |embed| PlanMany::new(Type::C2C, &[8], 2).input(&[embed], 2, 17).output(&[embed], 1, 8);
    let expected = Transform::c2c(&[8]).batch(2).input_strides(&[17, 2]).output_strides(&[8, 1]);
    assert_eq!(
        [0, 8, 99].map(|embed| call(embed).forward().unwrap()),
        [(); 3].map(|()| expected.clone())
    );
}

#[test]
fn inner_embeds_multiply_into_the_strides() {
    let call =
        PlanMany::new(Type::R2C, &[4, 5, 6], 2).input(&[0, 7, 8], 3, 999).output(&[0, 5, 4], 1, 80);
    let expected = Transform::r2c(&[4, 5, 6]).batch(2).input_strides(&[999, 168, 24, 3]);
    assert_eq!(call.forward().unwrap(), expected.output_strides(&[80, 20, 4, 1]));
}
