mod exhaustive;
mod results;
mod rigs;
mod robustness;
mod running;
mod support;
