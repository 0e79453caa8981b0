//! What to judge. Folders in any layout, archives and packages all fill one [`Suite`].

mod archive;
mod describe;
mod find;
mod layout;
mod matcher;
mod model;
mod package;
mod pairing;
mod rules;
mod secrets;
mod walk;

pub use find::DEFAULT_FOLDERS;
pub use layout::{answer_path, is_litter, looks_like_case};
pub use matcher::Matcher;
pub use model::{Case, PackageInfo, ProgramId, ProgramSpec, Role, Source, Suite, Timing, Worth};
pub use rules::Rules;
pub use secrets::Secrets;
