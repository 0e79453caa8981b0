//! The table of languages, and what the user's `[language.NAME]` tables make of it.

use std::path::Path;

use super::csharp::CSharp;
use super::definition::{Definition, Modules};
use super::gcc::Gcc;
use super::go::Go;
use super::haskell::Haskell;
use super::java::Java;
use super::kotlin::Kotlin;
use super::language::Language;
use super::node::Node;
use super::pascal::Pascal;
use super::python::Python;
use super::rust::Rust;
use super::script::Plain;
use crate::program::error::SetupError;
use crate::program::source::{Lexer, Strictness, shebang};
use crate::settings::{LanguageOptions, Languages};

const LENIENT: Strictness = Strictness { refuses_mark: false, refuses_other_encodings: false };
const ONLY_UTF8: Strictness = Strictness { refuses_other_encodings: true, ..LENIENT };

/// For a language whose programs may find a module anywhere.
const fn anywhere(extensions: &'static str, variables: &'static str) -> Modules {
    Modules {
        extensions,
        data: "",
        open: extensions,
        are_found_anywhere: true,
        variables,
        package_mark: "",
    }
}

/// For a language whose compiler is told of every source, or finds it by an import.
const fn by_import(extensions: &'static str) -> Modules {
    Modules { open: "", are_found_anywhere: false, ..anywhere(extensions, "") }
}

const fn on_the_jvm(extensions: &'static str) -> Modules {
    Modules { open: "java class jar", variables: "CLASSPATH", ..by_import(extensions) }
}

const HEADERS: &str = "h hh hpp hxx h++ inc inl ipp tcc tpp def";

/// What a `[language.NAME]` table with a new name starts from, and the defaults of the other rows.
const USER_DEFINED: Definition = Definition {
    name: "",
    extensions: "",
    lexer: Lexer { line_comments: &["#", "//"], ..Lexer::LIKE_C },
    strictness: LENIENT,
    modules: anywhere("", "PYTHONPATH NODE_PATH"),
    imports_from_working_folder: false,
    companions: "",
    toolchains: "",
    install: "it, or correct its [language] table",
    is_interpreted: false,
    compiles_every_source: false,
    driver: &Plain,
    system_paths: "",
    flags: "",
    judge_flags: "",
    debug_flags: "",
    local_flags: "",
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
    lexer: Lexer::LIKE_C,
    modules: Modules {
        open: HEADERS,
        data: "txt",
        ..anywhere("h hh hpp hxx h++ inc inl ipp tcc tpp def c -", "CPATH C_INCLUDE_PATH")
    },
    toolchains: "gcc cc clang",
    install: "GCC (Debian: apt install gcc)",
    compiles_every_source: true,
    driver: &Gcc,
    flags: "-x c -std=gnu17 -O2 -fsigned-char -pipe -pthread",
    judge_flags: "-DONLINE_JUDGE",
    local_flags: "-DLOCAL",
    debug_flags: "-g -O0 -fsanitize=address,undefined -fno-sanitize-recover=all",
    static_flags: "-static -Wl,--dependency-file={work}/link.d",
    build: "-MD -o {program} {source} -lm",
    trivial: "#include <stdio.h>\nint main(void) { return puts(\"\") < 0; }\n",
    ..USER_DEFINED
};

const PYTHON: Definition = Definition {
    name: "python",
    extensions: "py py3",
    lexer: Lexer { long_quotes: &["\"\"\"", "'''"], ..Lexer::LIKE_SHELL },
    strictness: ONLY_UTF8,
    modules: Modules {
        open: "py so",
        package_mark: "__init__.py",
        ..anywhere("py py2 py3", "PYTHONPATH")
    },
    toolchains: "python3 python",
    install: "Python 3 (Debian: apt install python3)",
    is_interpreted: true,
    driver: &Python { is_current: true },
    build: "-c sys=__import__('sys');sys.tracebacklimit=0;\
            compile(open(sys.argv[1],'rb').read(),sys.argv[1],'exec') {source}",
    run: "{source}",
    environment: "PYTHONDONTWRITEBYTECODE=1",
    trivial: "pass\n",
    ..USER_DEFINED
};

/// The serial collector's old generation is what one large array must fit in.
macro_rules! on_java {
    ($classes:literal) => {
        concat!(
            "java -XX:+UseSerialGC -XX:-UsePerfData -XX:+ExitOnOutOfMemoryError \
             -XX:+DisplayVMOutputToStderr -Xmx{heap}m -Xmn{young}m -Xss{stack}k \
             -Dfile.encoding=UTF-8 -Djava.io.tmpdir=. -cp ",
            $classes,
            ":{include} {class}"
        )
    };
}

const JAVA: Definition = Definition {
    name: "java",
    extensions: "java",
    lexer: Lexer::LIKE_JAVA,
    strictness: Strictness { refuses_mark: true, ..ONLY_UTF8 },
    modules: on_the_jvm("java"),
    toolchains: "javac",
    install: "a JDK (Debian: apt install default-jdk-headless)",
    compiles_every_source: true,
    driver: &Java,
    flags: "-J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData \
            -encoding UTF-8 -proc:none",
    debug_flags: "-g",
    // On a source path, a `module-info.java` would make the program a module.
    build: "-Xprefer:source -cp {include} -d {out} {source}",
    run: on_java!("{out}"),
    trivial: "class Trivial {}\n",
    ..USER_DEFINED
};

const TABLE: &[Definition] = &[
    C,
    Definition {
        name: "cpp",
        extensions: "cpp cc cxx c++",
        modules: Modules {
            open: HEADERS,
            data: "txt",
            ..anywhere(
                "h hh hpp hxx h++ inc inl ipp tcc tpp def c cc cpp cxx c++ -",
                "CPATH CPLUS_INCLUDE_PATH",
            )
        },
        toolchains: "g++ c++ clang++",
        install: "G++ (Debian: apt install g++)",
        flags: "-x c++ -std=gnu++20 -O2 -fsigned-char -pipe -pthread",
        debug_flags: "-g -O0 -D_GLIBCXX_DEBUG \
                      -fsanitize=address,undefined -fno-sanitize-recover=all",
        trivial: "#include <cstdio>\nint main() { return std::puts(\"\") < 0; }\n",
        ..C
    },
    Definition {
        name: "rust",
        extensions: "rs",
        lexer: Lexer::LIKE_C,
        strictness: ONLY_UTF8,
        modules: anywhere("rs", ""),
        toolchains: "rustc",
        install: "Rust (with rustup)",
        driver: &Rust,
        flags: "--edition=2021 --crate-name=solution -Copt-level=3",
        judge_flags: "--cfg=ONLINE_JUDGE",
        debug_flags: "-g -Copt-level=1 -Coverflow-checks -Cdebug-assertions",
        local_flags: "--cfg=LOCAL",
        static_flags: "-Ctarget-feature=+crt-static -Cstrip=debuginfo",
        build: "--emit=link,dep-info={work}/source.d -o {program} {source}",
        trivial: "fn main() {}\n",
        ..USER_DEFINED
    },
    Definition {
        name: "go",
        extensions: "go",
        lexer: Lexer::LIKE_GO,
        strictness: ONLY_UTF8,
        modules: by_import("go"),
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
    JAVA,
    Definition {
        name: "kotlin",
        extensions: "kt",
        modules: on_the_jvm("kt"),
        strictness: LENIENT,
        toolchains: "kotlinc",
        install: "Kotlin (Debian: apt install kotlin)",
        driver: &Kotlin,
        flags: "-J-Xmx1g -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData",
        debug_flags: "",
        build: "-nowarn -cp {include} -include-runtime -d {program}.jar {source}",
        run: on_java!("{program}.jar"),
        trivial: "fun main() {}\n",
        ..JAVA
    },
    Definition {
        name: "csharp",
        extensions: "cs",
        lexer: Lexer::LIKE_C,
        modules: by_import("cs"),
        toolchains: "mcs",
        install: "Mono (Debian: apt install mono-mcs)",
        compiles_every_source: true,
        driver: &CSharp,
        system_paths: "/etc/mono",
        flags: "-optimize+ -unsafe -codepage:utf8 -r:System.Numerics",
        judge_flags: "-define:ONLINE_JUDGE",
        debug_flags: "-checked -define:DEBUG",
        local_flags: "-define:LOCAL",
        build: "-out:{program} {source}",
        build_environment: "MONO_DISABLE_SHARED_AREA=1",
        run: "mono {program}",
        environment: "MONO_DISABLE_SHARED_AREA=1 MONO_GC_PARAMS=soft-heap-limit={heap}m MONO_DEBUG=no-gdb-backtrace",
        trivial: "class Trivial { static void Main() {} }\n",
        ..USER_DEFINED
    },
    Definition {
        name: "haskell",
        extensions: "hs lhs",
        lexer: Lexer { line_comments: &["--"], block_comments: &[("{-", "-}")], long_quotes: &[] },
        strictness: Strictness { refuses_mark: true, ..ONLY_UTF8 },
        modules: anywhere("hs lhs", ""),
        toolchains: "ghc",
        install: "GHC (Debian: apt install ghc)",
        driver: &Haskell,
        system_paths: "/var/lib/ghc",
        flags: "-O2 -v0",
        build: "-i{include} -outputdir {work}/objects -o {program} {source}",
        trivial: "main :: IO ()\nmain = return ()\n",
        ..USER_DEFINED
    },
    Definition {
        name: "pascal",
        extensions: "pas pp lpr dpr",
        lexer: Lexer { block_comments: &[("{", "}"), ("(*", "*)")], ..Lexer::LIKE_C },
        modules: anywhere("pas pp lpr dpr inc", ""),
        toolchains: "fpc",
        install: "Free Pascal (Debian: apt install fp-compiler)",
        driver: &Pascal,
        system_paths: "/etc/fpc.cfg",
        flags: "-O2 -Sgic -l- -v0ew",
        judge_flags: "-dONLINE_JUDGE",
        debug_flags: "-O- -gl -Cr -Co -Sa",
        local_flags: "-dLOCAL",
        build: "-Fu{include} -Fi{include} -FU{work} -o{program} {source}",
        trivial: "begin\nend.\n",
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
        driver: &Python { is_current: false },
        ..PYTHON
    },
    Definition {
        name: "javascript",
        extensions: "js mjs cjs",
        lexer: Lexer::LIKE_GO,
        modules: Modules {
            data: "json",
            package_mark: "package.json",
            ..anywhere("js mjs cjs", "NODE_PATH")
        },
        companions: "package.json node_modules",
        toolchains: "node nodejs",
        install: "Node.js (Debian: apt install nodejs)",
        is_interpreted: true,
        driver: &Node,
        build: "--check {source}",
        // Left alone, the young generation of Node 24 alone can take 192 MiB.
        run: "--max-old-space-size={heap} --max-semi-space-size=16 --stack-size={stack} {source}",
        trivial: "0;\n",
        ..USER_DEFINED
    },
    Definition {
        name: "ruby",
        extensions: "rb",
        lexer: Lexer { block_comments: &[("=begin", "\n=end")], ..Lexer::LIKE_SHELL },
        modules: Modules { open: "rb so", ..anywhere("rb", "RUBYLIB") },
        imports_from_working_folder: true,
        toolchains: "ruby",
        install: "Ruby (Debian: apt install ruby)",
        is_interpreted: true,
        system_paths: "/var/lib/gems",
        build: "-c {source}",
        run: "{source}",
        // The size is in bytes.
        environment: "RUBY_THREAD_VM_STACK_SIZE={stack}000",
        trivial: "0\n",
        ..USER_DEFINED
    },
    Definition {
        name: "php",
        extensions: "php",
        strictness: Strictness { refuses_mark: true, ..LENIENT },
        modules: anywhere("php inc", ""),
        imports_from_working_folder: true,
        toolchains: "php",
        install: "PHP (Debian: apt install php-cli)",
        is_interpreted: true,
        system_paths: "/etc/php/*/cli /etc/php/*/mods-available /etc/php.ini /etc/php.d",
        build: "-d short_open_tag=1 -d display_errors=1 -d log_errors=0 -l {source}",
        run: "-d short_open_tag=1 -d display_errors=stderr -d log_errors=0 -d memory_limit=-1 \
               -d include_path=.:{include} {source}",
        trivial: "<?php\n",
        ..USER_DEFINED
    },
    Definition {
        name: "checktestdata",
        extensions: "ctd",
        lexer: Lexer::LIKE_SHELL,
        modules: by_import("ctd"),
        toolchains: "checktestdata pyctd",
        install: "checktestdata (pip install checktestdata)",
        is_interpreted: true,
        build: "",
        run: "{source}",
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
        (None, Some(LanguageOptions { run: Some(_), .. })) => Definition {
            is_interpreted: true,
            imports_from_working_folder: true,
            build: "",
            run: "{source}",
            ..USER_DEFINED
        },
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

/// The built-in language whose compiler or runtime `program` is.
pub fn language_run_by(program: &Path) -> Option<Language> {
    let name = program
        .file_name()?
        .to_str()?
        .trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let is_its = |definition: &&Definition| {
        lists(definition.toolchains, name) || definition.run.split(' ').next() == Some(name)
    };
    language(TABLE.iter().find(is_its)?.name, &Languages::new()).ok()
}

/// In a folder, a script with no extension is in the language that its `#!` line names.
pub fn name_in_folder(path: &Path, own: &Languages) -> Option<String> {
    if path.extension().is_some() {
        return name_for(path, own);
    }
    let line = shebang(path)?;
    let mut languages = line.iter().filter_map(|word| language_run_by(Path::new(word)));
    languages.find(|language| language.definition.is_interpreted).map(|language| language.name)
}

pub fn is_source_file(path: &Path, own: &Languages) -> bool {
    name_for(path, own).is_some()
}

/// Whether it is a source, header or module of a built-in language.
pub fn is_code(path: &Path) -> bool {
    let Some(extension) = path.extension() else { return false };
    let extension = extension.to_string_lossy().to_lowercase();
    let mut all =
        TABLE.iter().flat_map(|definition| [definition.extensions, definition.modules.extensions]);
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
