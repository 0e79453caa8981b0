//! What a file among the cases is, if it is not a case. Only [`FileKind::Data`] is worth a warning.

use std::path::Path;

use crate::os;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Litter,
    /// A source, a script or a compiled program.
    Code,
    Document,
    /// JSON, XML and the like: usually a setting or a report, but some problems' cases are so.
    Structured,
    Data,
}

const EXTENSIONS: [(FileKind, &str); 4] = [
    (
        FileKind::Litter,
        "bak orig swp swo tmp o obj d gch exe dll so dylib class jar pyc pdb ilk hi stderr",
    ),
    (
        FileKind::Code,
        "c cc cpp cxx c++ h hh hpp hxx h++ inc inl ipp tcc tpp def rs go java kt scala py \
         py2 py3 js mjs cjs ts \
         cs fs hs lhs ml pas pp lpr dpr rb php pl lua nim zig swift awk sh bash bat cmd ps1 ctd viva mk cmake",
    ),
    (FileKind::Document, "pdf doc docx odt rtf tex rst png jpg jpeg gif svg webp css lock format"),
    (
        FileKind::Structured,
        "json yaml yml toml xml ini cfg conf properties iml md markdown html htm",
    ),
];
/// With no extension, or with that of plain text or a structured file.
const DOCUMENT_NAMES: &str = "readme license licence copying changelog notes todo \
    statement problem editorial \
    makefile cmakelists dockerfile requirements gavel";

/// What editors, archivers and build tools leave behind.
pub fn is_litter(name: &[u8]) -> bool {
    matches!(
        name,
        [b'.', ..]
            | [b'#', .., b'#']
            | [.., b'~']
            | b"__MACOSX"
            | b"__pycache__"
            | b"node_modules"
            | b"Thumbs.db"
    )
}

fn is_listed(list: &str, word: &[u8]) -> bool {
    list.split(' ').any(|listed| word.eq_ignore_ascii_case(listed.as_bytes()))
}

/// A name without its last dot and what follows it, and what follows it.
pub(super) fn split_extension(name: &[u8]) -> (&[u8], &[u8]) {
    memchr::memrchr(b'.', name).map_or((name, b""), |dot| (&name[..dot], &name[dot + 1..]))
}

impl FileKind {
    pub fn of_name(name: &[u8]) -> FileKind {
        if is_litter(name) {
            return FileKind::Litter;
        }
        let (stem, extension) = split_extension(name);
        let listed = EXTENSIONS.iter().find(|(_, extensions)| is_listed(extensions, extension));
        let kind = listed.map_or(FileKind::Data, |(kind, _)| *kind);
        let may_be_document = kind == FileKind::Structured || is_listed(" txt", extension);
        if may_be_document && is_listed(DOCUMENT_NAMES, stem) { FileKind::Document } else { kind }
    }

    /// Also looks inside a file with no extension, which may be a program.
    pub fn of(path: &Path) -> FileKind {
        let kind = FileKind::of_name(path.file_name().unwrap_or_default().as_encoded_bytes());
        if kind != FileKind::Data || path.extension().is_some() {
            return kind;
        }

        if os::is_compiled(path) || os::is_script(path) { FileKind::Code } else { kind }
    }

    pub(super) fn may_be_case(self) -> bool {
        matches!(self, FileKind::Data | FileKind::Structured)
    }
}
