//! The table of languages, and what the user's `[language.NAME]` tables make of it.

use std::path::Path;

use super::definition::{Definition, Language, Plain};
use super::gcc::Gcc;
use super::go::Go;
use super::java::Java;
use super::python::Python;
use crate::program::error::SetupError;
use crate::program::files::Imports;
use crate::settings::{LanguageOptions, Languages};

/// For a language in which `foo` anywhere in a source may bring in `foo.EXT`.
pub const fn modules(extensions: &'static str) -> Imports {
    Imports { extensions, marks: "", by_name: true }
}

/// What a `[language.NAME]` table with a new name starts from, and the defaults of the other rows.
const USER_DEFINED: Definition = Definition {
    name: "",
    extensions: "",
    imports: modules(""),
    companions: "",
    toolchains: "",
    install: "it, or correct its [language] table",
    is_interpreted: false,
    compiles_every_source: false,
    driver: &Plain,
    flags: "",
    debug_flags: "",
    static_flags: "",
    build: "{source} -o {program}",
    build_environment: "",
    run: "{program}",
    environment: "",
    trivial: "",
};

const C: Definition = Definition {
    name: "c",
    extensions: "c",
    imports: Imports {
        extensions: "h hh hpp hxx h++ inc inl ipp tcc tpp def c cc cpp cxx -",
        marks: "#",
        by_name: false,
    },
    toolchains: "gcc cc clang",
    install: "GCC (Debian: apt install gcc)",
    compiles_every_source: true,
    driver: &Gcc,
    flags: "-x c -std=gnu17 -O2 -pipe -pthread",
    debug_flags: "-g -O0 -DLOCAL -fsanitize=address,undefined -fno-sanitize-recover=all",
    static_flags: "-static -Wl,--dependency-file={work}/link.d",
    build: "-MD -o {program} {source} -lm",
    trivial: "#include <stdio.h>\nint main(void) { return puts(\"\") < 0; }\n",
    ..USER_DEFINED
};

const PYTHON: Definition = Definition {
    name: "python",
    extensions: "py py3",
    imports: modules("py so"),
    toolchains: "python3 python",
    install: "Python 3 (Debian: apt install python3)",
    is_interpreted: true,
    driver: &Python,
    build: "-c sys=__import__('sys');sys.tracebacklimit=0;\
            compile(open(sys.argv[1],'rb').read(),sys.argv[1],'exec') {source}",
    run: "{source}",
    environment: "PYTHONDONTWRITEBYTECODE=1",
    trivial: "pass\n",
    ..USER_DEFINED
};

const TABLE: &[Definition] = &[
    C,
    Definition {
        name: "cpp",
        extensions: "cpp cc cxx c++",
        toolchains: "g++ c++ clang++",
        install: "G++ (Debian: apt install g++)",
        flags: "-x c++ -std=gnu++20 -O2 -pipe -pthread",
        debug_flags: "-g -O0 -DLOCAL -D_GLIBCXX_DEBUG \
                      -fsanitize=address,undefined -fno-sanitize-recover=all",
        trivial: "#include <cstdio>\nint main() { return std::puts(\"\") < 0; }\n",
        ..C
    },
    Definition {
        name: "rust",
        extensions: "rs",
        imports: Imports { marks: "mod include path", ..modules("rs") },
        toolchains: "rustc",
        install: "Rust (with rustup)",
        flags: "--edition=2021 --crate-name=solution -Copt-level=3",
        debug_flags: "-g -Copt-level=1 -Coverflow-checks -Cdebug-assertions --cfg=LOCAL",
        static_flags: "-Ctarget-feature=+crt-static -Cstrip=debuginfo",
        build: "--emit=link,dep-info={work}/source.d -o {program} {source}",
        trivial: "fn main() {}\n",
        ..USER_DEFINED
    },
    Definition {
        name: "go",
        extensions: "go",
        imports: Imports { by_name: false, ..modules("") },
        toolchains: "go",
        install: "Go (Debian: apt install golang-go)",
        compiles_every_source: true,
        driver: &Go,
        flags: "build",
        build: "-o {program} {source}",
        build_environment: "GOCACHE={scratch} GOPATH={work}/go GO111MODULE=off \
                            GOTOOLCHAIN=local CGO_ENABLED=0",
        environment: "GOMEMLIMIT={heap}MiB",
        trivial: "package main\n\nfunc main() {}\n",
        ..USER_DEFINED
    },
    Definition {
        name: "java",
        extensions: "java",
        imports: modules("java"),
        toolchains: "javac",
        install: "a JDK (Debian: apt install default-jdk-headless)",
        compiles_every_source: true,
        driver: &Java,
        flags: "-J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData \
                -encoding UTF-8 -proc:none",
        debug_flags: "-g",
        build: "-sourcepath . -d {out} {source}",
        // The serial collector's old generation is what one large array must fit in.
        run: "java -XX:+UseSerialGC -XX:-UsePerfData -XX:+ExitOnOutOfMemoryError \
              -XX:+DisplayVMOutputToStderr -Xmx{heap}m -Xmn{young}m -Xss{stack}k \
              -Dfile.encoding=UTF-8 -Djava.io.tmpdir=. -cp {out} {class}",
        trivial: "class Trivial {}\n",
        ..USER_DEFINED
    },
    PYTHON,
    Definition {
        name: "pypy",
        extensions: "",
        toolchains: "pypy3 pypy",
        install: "PyPy 3 (Debian: apt install pypy3)",
        // Left alone, the nursery is half of the processor's cache, which can be past the limit.
        environment: "PYTHONDONTWRITEBYTECODE=1 PYPY_GC_NURSERY=4MB PYPY_GC_MAX={heap}MB",
        ..PYTHON
    },
    Definition {
        name: "python2",
        extensions: "py2",
        toolchains: "python2 pypy2",
        install: "Python 2",
        driver: &Plain,
        ..PYTHON
    },
    Definition {
        name: "javascript",
        extensions: "js mjs cjs",
        imports: modules("js mjs cjs"),
        companions: "package.json node_modules",
        toolchains: "node nodejs",
        install: "Node.js (Debian: apt install nodejs)",
        is_interpreted: true,
        build: "--check {source}",
        run: "--max-old-space-size={heap} --stack-size={stack} {source}",
        trivial: "0;\n",
        ..USER_DEFINED
    },
];

fn lists(list: &str, item: &str) -> bool {
    list.split_whitespace().any(|listed| listed == item)
}

pub fn language(name: &str, own: &Languages) -> Result<Language, SetupError> {
    let name = name.to_lowercase();
    let options = own.get(&name).cloned();
    let definition = match (TABLE.iter().find(|definition| definition.name == name), &options) {
        (Some(definition), _) => *definition,
        (None, Some(LanguageOptions { compiler: Some(_), .. })) => USER_DEFINED,
        (None, Some(LanguageOptions { run: Some(_), .. })) => {
            Definition { is_interpreted: true, build: "", run: "{source}", ..USER_DEFINED }
        }
        (None, Some(_)) => return Err(SetupError::IncompleteLanguage(name)),
        (None, None) => {
            let built_in = TABLE.iter().map(|definition| definition.name.to_owned());
            return Err(SetupError::UnknownLanguage {
                name,
                known: built_in.chain(own.keys().cloned()).collect(),
            });
        }
    };
    Ok(Language { name, definition, options: options.unwrap_or_default() })
}

/// The name of the language that a file's extension stands for.
pub fn name_for(path: &Path, own: &Languages) -> Option<String> {
    let extension = match path.extension()?.to_str()? {
        "C" => "cpp".to_owned(),
        other => other.to_lowercase(),
    };
    let own_extensions = |name: &str| own.get(name)?.extensions.as_ref();
    let claims_it =
        |name: &&String| own_extensions(name).is_some_and(|listed| listed.contains(&extension));
    if let Some(name) = own.keys().find(claims_it) {
        return Some(name.clone());
    }
    let mut unchanged = TABLE.iter().filter(|definition| own_extensions(definition.name).is_none());
    Some(unchanged.find(|definition| lists(definition.extensions, &extension))?.name.to_owned())
}

pub fn is_source_file(path: &Path, own: &Languages) -> bool {
    name_for(path, own).is_some()
}

/// Whether it is a source, header or module of a built-in language.
pub fn is_code(path: &Path) -> bool {
    let Some(extension) = path.extension() else { return false };
    let extension = extension.to_string_lossy().to_lowercase();
    let mut all =
        TABLE.iter().flat_map(|definition| [definition.extensions, definition.imports.extensions]);
    all.any(|list| lists(list, &extension))
}

#[cfg(test)]
mod tests {
    use super::TABLE;
    use crate::suite::FileKind;

    #[test]
    fn no_source_is_taken_for_a_stray_case() {
        for definition in TABLE {
            for extension in definition.extensions.split_whitespace() {
                assert_eq!(
                    FileKind::of_name(format!("a.{extension}").as_bytes()),
                    FileKind::Code,
                    "{extension}"
                );
            }
        }
    }
}
