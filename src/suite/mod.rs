//! What to judge. Folders in any layout, archives and packages all fill one [`Suite`].
//!
//! [`find`] does it in two steps. `search` walks the paths and pairs the files that it sees, by
//! the rules of `layout`. `assemble` then gives each case its [`Rules`], and `from_package`
//! adds what each package holds.

mod archive;
mod assemble;
mod case;
mod class;
mod default_places;
mod error;
mod file_kind;
mod find;
mod foreign;
mod from_package;
mod hide;
mod home;
mod layout;
mod matcher;
mod model;
mod owners;
mod package;
mod pairing;
mod precious;
mod programs;
mod rules;
mod search;
mod secrets;
mod walk;

pub use archive::{ArchiveError, is_archive, unpack};
pub use assemble::program_spec;
pub use case::{AnswerCheck, Attachment, Case, CaseKind, DataCheck};
pub use home::{Home, problem_sources, usual_folder};

pub use class::{Claim, Part};
pub use file_kind::{FileKind, is_litter};
pub use find::{find, without_cases};
pub use hide::{CasePath, HideGlob};
pub use layout::{Side, answer_path, looks_like_case, side_of};
pub use matcher::Matcher;
pub use model::{PackageInfo, Suite};
pub use package::{Scoring, Subject, is_package, is_package_setting};
pub use precious::{Precious, why_precious};
pub use programs::{ProgramId, ProgramSpec, Role, Source, Terms};
pub use rules::Rules;
