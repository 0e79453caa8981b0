//! Problem packages. Each format reads into a [`Package`], which is then added to the suite.

mod add;
mod kattis;
mod kattis_data;
mod kattis_submissions;
mod polygon;
mod yaml;

pub(super) use add::{Package, is_package, keeps_cases_at};
