//! Linux, and what other Unix systems share with it.

mod executable;
mod file;
mod file_system;
mod path;
mod process;
mod terminal;

pub use executable::{is_compiled, is_executable, is_script, is_static, links_statically};
pub use file::{
    FileStamp, check_writable, create_executable, create_private_file, create_private_folder,
    default_permissions, is_descriptor_path, is_same_file, make_executable, open_without_blocking,
    private_temp_folder, read_exact_at, rename_if_absent, stdin_as_file, symlink,
};
pub use file_system::{PinnedPath, is_on_shared_file_system};
pub use path::{os_str, path};
pub use process::{Signal, catch_interrupts, go_to_background, thread_cpu_time};
pub use terminal::{LONGEST_TYPED_LINE, has_keyboard, take_typed_line};
