//! What the languages of the Java virtual machine share: its flags, and the class to start.

use std::ffi::OsString;
use std::path::PathBuf;

use cafebabe::attributes::AttributeData;
use cafebabe::{ClassFile, MethodAccessFlags, MethodInfo, ParseOptions, parse_class_with_options};

use super::driver::{Compilation, Draft};
use crate::program::entry::Purpose;
use crate::program::error::CompileError;
use crate::program::libraries::is_jar;
use crate::program::template::{fill, mentions};
use crate::suite::Role;

/// From Java 25 on, `main` need not be static or public, and may take no arguments.
const FIRST_LENIENT_VERSION: u16 = 69;
const PREVIEW_MINOR_VERSION: u16 = 0xffff;
/// The compiler and the virtual machine must both have it.
const SHARED_FLAG: &str = "--enable-preview";
const JVM_FLAGS: [&str; 9] =
    ["-D", "-Xms", "-Xmx", "-Xmn", "-Xss", "-XX:", "-Xshare", "-Xint", "--add-opens"];
const JVM_SWITCHES: [&str; 5] =
    ["-ea", "-da", "-enableassertions", "-disableassertions", "-server"];

pub(super) fn is_only_for_jvm(flag: &str) -> bool {
    JVM_FLAGS.iter().any(|start| flag.starts_with(start)) || JVM_SWITCHES.contains(&flag)
}

/// The jars that a project brings along, and its folders of resources.
pub(super) fn class_path(draft: &Draft) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    for file in &draft.survey.files {
        let name = file.strip_prefix(draft.folder).unwrap_or(file);
        if Purpose::of(name) != Purpose::Program {
            continue;
        }
        let resources = name.ancestors().find(|above| above.ends_with("resources"));
        entries
            .extend(is_jar(file).then_some(name).or(resources).map(|name| draft.folder.join(name)));
    }
    entries.dedup();
    entries
}

/// Puts the flags and the class into the command that starts the virtual machine.
pub(super) fn complete_run(
    compilation: &Compilation,
    main_class: impl FnOnce() -> Result<String, CompileError>,
    argv: &mut Vec<OsString>,
) -> Result<(), CompileError> {
    let mut flags: Vec<OsString> = Vec::new();
    if compilation.spec.role != Role::Helper {
        flags.push("-DONLINE_JUDGE=true".into());
    }
    if compilation.spec.debug {
        flags.push("-ea".into());
    }
    if compilation.spec.local {
        flags.push("-DLOCAL=true".into());
    }
    let own = compilation.sources.language.own_flags().iter();
    let own = Vec::from_iter(own.filter(|flag| is_only_for_jvm(flag) || *flag == SHARED_FLAG));
    // The virtual machine refuses to choose between two collectors.
    if own.iter().any(|flag| flag.starts_with("-XX:+Use") && flag.ends_with("GC")) {
        argv.retain(|flag| flag != "-XX:+UseSerialGC");
    }
    flags.extend(own.into_iter().map(OsString::from));
    // The last of two flags wins. A command of the user's own may be anything, and gets none.
    if let Some(at) = argv.iter().position(|argument| argument == "-cp") {
        argv.splice(at..at, flags);
    }
    if mentions(argv, "{class}") {
        let class = main_class()?;
        argv.iter_mut().for_each(|argument| *argument = fill(argument, &[("{class}", &class)]));
    }
    Ok(())
}

/// The class to start, among `class_files`. It is best if it was compiled from `source`, which is a
/// file name, and next best if it has that name.
pub(super) fn main_class(class_files: &[Vec<u8>], source: &str) -> Result<String, CompileError> {
    let mut options = ParseOptions::default();
    options.parse_bytecode(false);
    let classes =
        class_files.iter().filter_map(|bytes| parse_class_with_options(bytes, &options).ok());
    let stem = source.rsplit_once('.').map_or(source, |(stem, _)| stem);
    let mut ranked = Vec::new();
    for class in classes.filter(|class| class.methods.iter().any(|method| is_main(method, class))) {
        let is_from_source = class.attributes.iter().any(|attribute| matches!(&attribute.data, AttributeData::SourceFile(name) if name == source));
        let name = class.this_class.replace('/', ".");
        let own_name = name.rsplit('.').next().unwrap_or(&name);
        let rank = [!is_from_source, own_name != stem, own_name != "Main", name.contains('$')];
        ranked.push((rank, name));
    }
    ranked.sort();
    match &ranked[..] {
        [] => Err(CompileError::NoMainClass),
        [(rank, first), (next_rank, second), ..] if rank == next_rank => {
            Err(CompileError::SeveralMainClasses(first.clone(), second.clone()))
        }
        [(_, first), ..] => Ok(first.clone()),
    }
}

fn is_main(method: &MethodInfo, class: &ClassFile) -> bool {
    let is_lenient = class.major_version >= FIRST_LENIENT_VERSION
        || class.minor_version == PREVIEW_MINOR_VERSION;
    let flags = method.access_flags;
    method.name == "main"
        && match &*method.descriptor.to_string() {
            "([Ljava/lang/String;)V"
                if flags.contains(MethodAccessFlags::PUBLIC | MethodAccessFlags::STATIC) =>
            {
                true
            }
            "([Ljava/lang/String;)V" | "()V" => {
                is_lenient
                    && !flags.intersects(MethodAccessFlags::PRIVATE | MethodAccessFlags::ABSTRACT)
            }
            _ => false,
        }
}
