//! The table of languages, and what the user's `[language.NAME]` tables make of it.

use std::collections::BTreeMap;
use std::path::Path;

use crate::settings::{CommandLine, LanguageOptions};

/// Commands are words separated by spaces. In them, `{source}` is the source files, `{out}` the
/// folder that is kept, `{program}` the executable in it, and
/// `{work}` and `{scratch}` folders that last for one build and across builds. `{heap}` and
/// `{young}` (MiB) and `{stack}` (KiB) follow from the memory limit.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    pub name: &'static str,
    pub extensions: &'static str,
    /// The extensions of the files that a source may bring in; `-` stands for none.
    pub modules: &'static str,
    /// Only lines with one of these bring files in. Empty means any line.
    pub import_marks: &'static str,
    /// Whether `foo` brings in `foo.EXT` and the folder `foo`.
    pub imports_by_name: bool,
    /// Files and folders that the runtime looks for beside and above the source.
    pub companions: &'static str,
    /// The names under which the compiler or interpreter is looked for.
    pub tools: &'static str,
    pub install: &'static str,
    pub style: Style,
    pub flags: &'static str,
    pub debug_flags: &'static str,
    /// Flags for a faster link or start, dropped if linking then fails.
    pub static_flags: &'static str,
    /// What follows the flags.
    pub build: &'static str,
    pub build_environment: &'static str,
    /// Where the language is interpreted, this follows the interpreter and the flags.
    pub run: &'static str,
    pub environment: &'static str,
    /// A program that any working toolchain builds. Empty if none is known.
    pub trivial: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// All sources are named, with GCC's flags.
    Gcc,
    /// All sources are named.
    Package,
    /// The main source is named, and brings in the rest.
    Root,
    Java,
    /// The build is only a syntax check.
    Interpreted,
    /// Interpreted, and can be forked from a warm interpreter.
    Python,
}

const USER_DEFINED: Definition = Definition {
    name: "",
    extensions: "",
    modules: "",
    import_marks: "",
    imports_by_name: true,
    companions: "",
    tools: "",
    install: "it, or correct its [language] table",
    style: Style::Root,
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
    modules: "h hh hpp hxx h++ inc inl ipp tcc tpp def c cc cpp cxx -",
    import_marks: "#",
    imports_by_name: false,
    tools: "gcc cc clang",
    install: "GCC (Debian: apt install gcc)",
    style: Style::Gcc,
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
    modules: "py so",
    tools: "python3 python",
    install: "Python 3 (Debian: apt install python3)",
    style: Style::Python,
    build: "-c sys=__import__('sys');sys.tracebacklimit=0;compile(open(sys.argv[1],'rb').read(),sys.argv[1],'exec') {source}",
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
        tools: "g++ c++ clang++",
        install: "G++ (Debian: apt install g++)",
        flags: "-x c++ -std=gnu++20 -O2 -pipe -pthread",
        debug_flags: "-g -O0 -DLOCAL -D_GLIBCXX_DEBUG -fsanitize=address,undefined -fno-sanitize-recover=all",
        trivial: "#include <cstdio>\nint main() { return std::puts(\"\") < 0; }\n",
        ..C
    },
    Definition {
        name: "rust",
        extensions: "rs",
        modules: "rs",
        import_marks: "mod include path",
        tools: "rustc",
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
        imports_by_name: false,
        tools: "go",
        install: "Go (Debian: apt install golang-go)",
        style: Style::Package,
        flags: "build",
        build: "-o {program} {source}",
        build_environment: "GOCACHE={scratch} GOPATH={work}/go GO111MODULE=off GOTOOLCHAIN=local CGO_ENABLED=0",
        environment: "GOMEMLIMIT={heap}MiB",
        trivial: "package main\n\nfunc main() {}\n",
        ..USER_DEFINED
    },
    Definition {
        name: "java",
        extensions: "java",
        modules: "java",
        tools: "javac",
        install: "a JDK (Debian: apt install default-jdk-headless)",
        style: Style::Java,
        flags: "-J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -encoding UTF-8 -proc:none",
        debug_flags: "-g",
        build: "-sourcepath . -d {out} {source}",
        // The serial collector's old generation is what one large array must fit in.
        run: "java -XX:+UseSerialGC -XX:-UsePerfData -XX:+ExitOnOutOfMemoryError -XX:+DisplayVMOutputToStderr -Xmx{heap}m \
              -Xmn{young}m -Xss{stack}k -Dfile.encoding=UTF-8 -Djava.io.tmpdir=. -cp {out} {class}",
        trivial: "class Trivial {}\n",
        ..USER_DEFINED
    },
    PYTHON,
    Definition {
        name: "pypy",
        extensions: "",
        tools: "pypy3 pypy",
        install: "PyPy 3 (Debian: apt install pypy3)",
        // Left alone, the nursery is half of the processor's cache, which can be past the limit.
        environment: "PYTHONDONTWRITEBYTECODE=1 PYPY_GC_NURSERY=4MB PYPY_GC_MAX={heap}MB",
        ..PYTHON
    },
    Definition {
        name: "python2",
        extensions: "py2",
        tools: "python2 pypy2",
        install: "Python 2",
        style: Style::Interpreted,
        ..PYTHON
    },
    Definition {
        name: "javascript",
        extensions: "js mjs cjs",
        modules: "js mjs cjs",
        companions: "package.json node_modules",
        tools: "node nodejs",
        install: "Node.js (Debian: apt install nodejs)",
        style: Style::Interpreted,
        build: "--check {source}",
        run: "--max-old-space-size={heap} --stack-size={stack} {source}",
        trivial: "0;\n",
        ..USER_DEFINED
    },
];

#[derive(Clone, Debug)]
pub struct Language {
    pub name: String,
    pub definition: Definition,
    pub options: LanguageOptions,
}

pub type Languages = BTreeMap<String, LanguageOptions>;

pub fn has_word(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

impl Language {
    pub fn named(name: &str, own: &Languages) -> Result<Language, String> {
        let name = name.to_lowercase();
        let options = own.get(&name).cloned();
        let definition = match (TABLE.iter().find(|definition| definition.name == name), &options) {
            (Some(definition), _) => *definition,
            (None, Some(LanguageOptions { compiler: Some(_), .. })) => USER_DEFINED,
            (None, Some(LanguageOptions { run: Some(_), .. })) => {
                Definition { style: Style::Interpreted, build: "", run: "{source}", ..USER_DEFINED }
            }
            (None, Some(_)) => {
                return Err(format!(
                    "[language.{name}] is a new language, so it needs `compiler` or `run`"
                ));
            }
            (None, None) => {
                let known: Vec<_> = TABLE
                    .iter()
                    .map(|definition| definition.name)
                    .chain(own.keys().map(String::as_str))
                    .collect();
                return Err(format!(
                    "unknown language `{name}`; the languages are {}",
                    known.join(", ")
                ));
            }
        };
        Ok(Language { name, definition, options: options.unwrap_or_default() })
    }

    /// For a script in no known language, which is often a wrapper around other programs.
    pub fn of_scripts() -> Language {
        let definition =
            Definition { modules: "sh bash awk pl rb py js mjs cjs jar class -", ..USER_DEFINED };
        Language { name: String::new(), definition, options: LanguageOptions::default() }
    }

    /// The name of the language that a file's extension stands for.
    pub fn name_for(path: &Path, own: &Languages) -> Option<String> {
        let extension = match path.extension()?.to_str()? {
            "C" => "cpp".to_owned(),
            other => other.to_lowercase(),
        };
        let claimed = own.iter().find(|(_, options)| {
            options.extensions.as_ref().is_some_and(|listed| listed.contains(&extension))
        });
        let keeps_its_own = |definition: &&Definition| {
            own.get(definition.name).is_none_or(|options| options.extensions.is_none())
        };
        let built_in = || {
            TABLE
                .iter()
                .filter(keeps_its_own)
                .find(|definition| has_word(definition.extensions, &extension))
        };
        claimed.map(|(name, _)| name.clone()).or_else(|| Some(built_in()?.name.to_owned()))
    }

    pub fn is_interpreted(&self) -> bool {
        matches!(self.definition.style, Style::Interpreted | Style::Python)
    }

    /// The user's own choice of compiler or interpreter.
    pub fn chosen_tool(&self) -> Option<&CommandLine> {
        self.options
            .run
            .as_ref()
            .filter(|_| self.is_interpreted())
            .or(self.options.compiler.as_ref())
    }

    /// Whether a source in this language may bring in `path`.
    pub fn is_module(&self, path: &Path) -> bool {
        let extension = path
            .extension()
            .map_or("-".into(), |extension| extension.to_string_lossy().to_lowercase());
        has_word(self.definition.modules, &extension)
            || self.options.extensions.iter().flatten().any(|own| *own == extension)
    }
}

pub fn is_source_file(path: &Path, own: &Languages) -> bool {
    Language::name_for(path, own).is_some()
}

/// Whether it is a source, header or module of a built-in language.
pub fn is_code(path: &Path) -> bool {
    let is_listed = |extension: &str| {
        TABLE.iter().any(|definition| {
            has_word(definition.extensions, extension) || has_word(definition.modules, extension)
        })
    };
    path.extension().is_some_and(|extension| is_listed(&extension.to_string_lossy().to_lowercase()))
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
