mod exhaustive;
mod results;
mod rig;
mod robustness;
mod running;
mod support;
