//! Finds a GPU's family from what its adapter reports.
//!
//! Vulkan and DX12 report PCI ids. OpenGL and Metal report little but a name, and a browser reports
//! a vendor and an architecture. So most rules look at the words of the name. If a name is
//! ambiguous, the vendor's family with the fewest registers is chosen.

use super::family::GpuFamily;

/// What an adapter says about itself. A number that the back end does not report is 0.
#[derive(Clone, Debug, Default)]
pub struct AdapterIdentity {
    /// The adapter's name. In a browser it starts with the vendor and the architecture.
    pub name: String,
    pub vendor_id: u32,
    pub device_id: u32,
    pub min_subgroup_size: u32,
    pub max_texture_size: u32,
    pub is_software: bool,
}

const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;
const APPLE: u32 = 0x106b;
const QUALCOMM: u32 = 0x5143;
const ARM: u32 = 0x13b5;

/// NVIDIA's device ids ascend with the generation.
const FIRST_MAXWELL_ID: u32 = 0x1340;
const FIRST_TURING_ID: u32 = 0x1e00;

const FIRST_MAXWELL_CHIPSET: u32 = 0x110;
const FIRST_VOLTA_CHIPSET: u32 = 0x140;

const LARGEST_TEXTURE_BEFORE_PASCAL: u32 = 16384;

pub fn identify(adapter: &AdapterIdentity) -> GpuFamily {
    let name = Words::new(&adapter.name);
    let is_by = |vendor_id, brands| adapter.vendor_id == vendor_id || name.has_any(brands);
    if adapter.is_software {
        GpuFamily::Software
    } else if let Some(family) = nouveau_family(&adapter.name) {
        family
    } else if is_by(NVIDIA, "nvidia|geforce|quadro") {
        nvidia_family(&name, adapter)
    } else if is_by(AMD, "amd|radeon") {
        amd_family(&name, adapter.min_subgroup_size)
    } else if is_by(INTEL, "intel") {
        intel_family(&name)
    } else if is_by(APPLE, "apple") {
        GpuFamily::Apple
    } else if is_by(QUALCOMM, "qualcomm|adreno|fd6*|fd7*") {
        adreno_family(&name)
    } else if is_by(ARM, "arm|mali|immortalis") {
        GpuFamily::Mali
    } else {
        GpuFamily::Unknown
    }
}

/// On OpenGL, nouveau gives only the chipset's number, such as "NVE7".
fn nouveau_family(name: &str) -> Option<GpuFamily> {
    Some(match u32::from_str_radix(name.strip_prefix("NV")?, 16).ok()? {
        FIRST_VOLTA_CHIPSET.. => GpuFamily::Turing,
        FIRST_MAXWELL_CHIPSET.. => GpuFamily::Maxwell,
        _ => GpuFamily::Kepler,
    })
}

fn nvidia_family(name: &Words, adapter: &AdapterIdentity) -> GpuFamily {
    const HOPPER: &str = "h20|h100|h200|h800|gh200|hopper";
    const DATA_CENTRE: &str = "v100*|gv100|a30|a100|a800|b200|gb200";
    const TURING: &str =
        "rtx|gtx 16*|t4|a10|a10g|a40|l4|l40*|volta|turing|ampere|lovelace|blackwell";
    const MAXWELL: &str = "gtx 750|gtx 9*|gtx 10*|gt 1030|mx*|quadro m*|quadro p*|maxwell|pascal";
    match adapter.device_id {
        _ if name.has_any(HOPPER) => GpuFamily::H100,
        _ if name.has_any(DATA_CENTRE) => GpuFamily::V100,
        // A Tegra is far slower than the cards of its generation, and its id is not a 16-bit PCI id.
        id if id > 0xffff || name.has_any("tegra") => GpuFamily::Unknown,
        FIRST_TURING_ID.. => GpuFamily::Turing,
        FIRST_MAXWELL_ID.. => GpuFamily::Maxwell,
        0 if name.has_any(TURING) => GpuFamily::Turing,
        0 if name.has_any(MAXWELL) => GpuFamily::Maxwell,
        _ if adapter.max_texture_size > LARGEST_TEXTURE_BEFORE_PASCAL => GpuFamily::Maxwell,
        _ => GpuFamily::Kepler,
    }
}

fn amd_family(name: &Words, min_subgroup_size: u32) -> GpuFamily {
    // A name such as "Radeon Graphics" is used for both families, but GCN has only subgroups of 64.
    const RDNA: &str = "rdna*|navi*|gfx10*|gfx11*|gfx12*|5300*|5500*|5600*|5700*|rx 6*|rx 7*|rx 9*";
    // The Radeon HD series and two Polaris cards have numbers that RDNA cards also start with.
    let is_rdna = min_subgroup_size == 32 || (name.has_any(RDNA) && !name.has_any("hd|630|640"));
    if is_rdna { GpuFamily::Rdna } else { GpuFamily::Gcn }
}

fn intel_family(name: &Words) -> GpuFamily {
    // Mesa adds the processor's code name, which tells the generations of "UHD Graphics" apart.
    const XE: &str = "xe*|arc|gen 12*|uhd graphics 7*|intel graphics|tgl|rkl|adl|rpl";
    if name.has_any(XE) { GpuFamily::IntelXe } else { GpuFamily::IntelGen9 }
}

fn adreno_family(name: &Words) -> GpuFamily {
    const NEWER: &str = "adreno 7*|adreno 8*|adreno x*|fd7*";
    // The laptop chips "7c" and "8cx" have GPUs of the 600 series.
    if name.has_any(NEWER) && !name.has_any("7c|8c|8cx") {
        GpuFamily::Adreno700
    } else {
        GpuFamily::Adreno600
    }
}

/// The words of a name in lower case, each between spaces, without the marks "(R)" and "(TM)".
struct Words(String);

impl Words {
    fn new(name: &str) -> Self {
        let name = name.to_lowercase().replace("(r)", " ").replace("(tm)", " ");
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(format!(" {} ", Vec::from_iter(words).join(" ")))
    }

    /// Returns whether the name contains one of the phrases, which are separated by `|`. A phrase
    /// that ends in `*` may stop in the middle of a word.
    fn has_any(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| match phrase.strip_suffix('*') {
            Some(start) => self.0.contains(&format!(" {start}")),
            None => self.0.contains(&format!(" {phrase} ")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::GpuFamily::*;
    use super::*;

    fn named(name: &str) -> AdapterIdentity {
        AdapterIdentity { name: name.into(), ..Default::default() }
    }

    #[test]
    fn a_name_is_enough_on_opengl_on_metal_and_in_browsers() {
        let names = [
            ("GeForce GT 640/PCIe/SSE2", Kepler),
            ("GeForce GTX 295/PCIe/SSE2", Kepler),
            ("NVA0", Kepler),
            ("NV106", Kepler),
            ("NV134", Maxwell),
            ("NV174", Turing),
            ("NVIDIA Tegra X1 (nvgpu)/integrated", Unknown),
            ("NVIDIA GeForce GTX 750 Ti/PCIe/SSE2", Maxwell),
            ("NVIDIA GeForce GTX 1060 6GB/PCIe/SSE2", Maxwell),
            ("NVIDIA GeForce GTX 1650/PCIe/SSE2", Turing),
            ("NVIDIA RTX A1000 Laptop GPU/PCIe/SSE2", Turing),
            ("NVIDIA A100-SXM4-40GB/PCIe/SSE2", V100),
            ("nvidia pascal", Maxwell),
            ("nvidia lovelace", Turing),
            ("AMD Radeon RX 580 Series (radeonsi, polaris10, LLVM 15.0.6)", Gcn),
            ("AMD Radeon RX 570", Gcn),
            ("Radeon RX 640", Gcn),
            ("AMD Radeon HD 5700 Series", Gcn),
            ("AMD Radeon RX 6400", Rdna),
            ("AMD Radeon Graphics (radeonsi, navi22, LLVM 15.0.6)", Rdna),
            ("AMD Radeon Pro 5500M", Rdna),
            ("amd gcn-4", Gcn),
            ("amd rdna-3", Rdna),
            ("Mesa Intel(R) UHD Graphics 620 (KBL GT2)", IntelGen9),
            ("Intel(R) Iris(TM) Plus Graphics 655", IntelGen9),
            ("Intel(R) UHD Graphics", IntelGen9),
            ("Intel(R) UHD Graphics (TGL GT1)", IntelXe),
            ("Intel(R) Iris(R) Xe Graphics", IntelXe),
            ("Intel(R) Arc(TM) A770 Graphics", IntelXe),
            ("Intel(R) Graphics", IntelXe),
            ("intel gen-9", IntelGen9),
            ("intel gen-12lp", IntelXe),
            ("Apple M2 Pro", Apple),
            ("apple metal-3", Apple),
            ("Adreno (TM) 660", Adreno600),
            ("Turnip Adreno 7c+ Gen 3", Adreno600),
            ("Adreno (TM) 740", Adreno700),
            ("Qualcomm(R) Adreno(TM) X1-85 GPU", Adreno700),
            ("qualcomm adreno-7xx", Adreno700),
            ("Mali-G78 MP20", Mali),
            ("arm valhall", Mali),
            ("PowerVR Rogue GE8320", Unknown),
            ("V3D 7.1", Unknown),
            ("", Unknown),
        ];
        for (name, family) in names {
            assert_eq!(identify(&named(name)), family, "{name}");
        }
    }

    #[test]
    fn ids_and_limits_decide_where_a_name_is_ambiguous() {
        let nvidia = |device_id, name| {
            identify(&AdapterIdentity { vendor_id: NVIDIA, device_id, ..named(name) })
        };
        assert_eq!(nvidia(0x1292, "GeForce 920M"), Kepler);
        assert_eq!(nvidia(0x1b00, "TITAN X"), Maxwell);
        assert_eq!(nvidia(0x1f97, "GeForce MX450"), Turing);
        assert_eq!(nvidia(0x2330, "NVIDIA H100 80GB HBM3"), H100);
        assert_eq!(nvidia(0x92ba_03d7, "NVIDIA Tegra X1 (nvgpu)"), Unknown);

        let without_id = |max_texture_size, name| {
            identify(&AdapterIdentity { vendor_id: NVIDIA, max_texture_size, ..named(name) })
        };
        assert_eq!([without_id(16384, "TITAN"), without_id(32768, "TITAN Xp")], [Kepler, Maxwell]);

        let amd = |min_subgroup_size| {
            identify(&AdapterIdentity { min_subgroup_size, ..named("AMD Radeon(TM) Graphics") })
        };
        assert_eq!([32, 64].map(amd), [Rdna, Gcn]);
        let emulated = AdapterIdentity { is_software: true, ..named("Intel SwiftShader") };
        assert_eq!(identify(&emulated), Software);
    }
}
