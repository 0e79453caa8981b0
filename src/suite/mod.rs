//! What to judge. Folders in any layout, archives and packages all fill one [`Suite`].

mod archive;
mod describe;
mod file_kind;
mod find;
mod hide;
mod layout;
mod matcher;
mod model;
mod package;
mod pairing;
mod precious;
mod rules;
mod secrets;
mod walk;

pub use file_kind::{FileKind, is_litter};
pub use find::stress_place;
pub use hide::{HideGlob, Place};
pub use layout::{answer_path, looks_like_case};
pub use matcher::Matcher;
pub use model::{Case, PackageInfo, ProgramId, ProgramSpec, Role, Source, Suite, Timing, Worth};
pub use pairing::MissingAnswer;
pub use precious::precious_role;
pub use rules::Rules;
pub use secrets::Secrets;
