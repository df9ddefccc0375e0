//! Options, each with the time that the cost model gives it.

/// A time, roughly, in copies of the data; and what takes it.
pub type Priced<T> = Option<(f64, T)>;

/// No pass of several is cheaper, so this tells when more of them cannot win.
pub const LEAST_PRICE: f64 = 1.05;

pub fn cheapest<T>(options: impl IntoIterator<Item = Priced<T>>) -> Priced<T> {
    options.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0))
}

pub fn price_of<T>(priced: &Priced<T>) -> f64 {
    priced.as_ref().map_or(f64::INFINITY, |(price, _)| *price)
}
