//! Which file of a folder runs, and what is built with it.

use crate::support::{Project, Said, fixture, savings};

const SUM_PY: &str = "print(sum(map(int, input().split())))\n";
const WRONG_PY: &str = "print(input())\n";
const WRONG_C: &str = "#include <stdio.h>\nint main() { int a; scanf(\"%d\", &a); }";

/// Each student, with their files.
fn class(students: &[(&str, &[(&str, &str)])]) -> Project {
    let project = Project::with_sum();
    for (student, files) in students {
        for (name, text) in *files {
            project.file(&format!("class/{student}/{name}"), text);
        }
    }
    project
}

/// The entries of a class in which everybody passes, from within their folders.
#[track_caller]
fn entries(project: &Project) -> String {
    let said: Said = project.judge("--solutions class -t 10").exits(0);
    let inner = |entry: &String| entry.splitn(3, '/').last().unwrap().to_owned();
    said.standings("entry").iter().map(inner).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_scripts_entry_follows_from_imports_and_not_from_words() {
    needs!("python3", "node");
    let uses_lib = "from lib import (\n    total,\n)\nprint(total(input()))";
    let lib =
        "# solve\nNAME = str('import solve')\ndef total(line): return sum(map(int, line.split()))";
    let project = class(&[
        ("a", &[("solve.py", uses_lib), ("lib.py", lib)]),
        ("b", &[("double.py", SUM_PY), ("test_double.py", "import double\nprint(1)")]),
        ("c", &[("double.py", SUM_PY), ("old/main.py", WRONG_PY), ("unused.py", "def f(): pass")]),
        (
            "d",
            &[
                ("hw/src/run.py", "from src import work\nprint(end='')"),
                ("hw/src/work.py", SUM_PY),
                ("hw/README.md", ""),
            ],
        ),
        ("e", &[("test.py", SUM_PY)]),
        ("f", &[("main.py", SUM_PY), ("generate.py", "print(1, 2)")]),
        ("g", &[("app.js", "require('./lib/three')"), ("lib/three.js", "console.log(3)")]),
        (
            "h",
            &[("x.js", "console.log(3)"), ("y.js", "0"), ("package.json", r#"{"main": "x.js"}"#)],
        ),
    ]);
    assert_eq!(
        entries(&project),
        "solve.py double.py double.py hw/src/run.py test.py main.py app.js x.js"
    );
    project.gavel("list --solutions class").says("entry: class/b/double.py");
    project.gavel("--solutions class -v").says("b: the entry is class/b/double.py");
    project.judge("-s class/a").gives("AC").says("\"entry\":\"class/a/solve.py\"");
    project
        .shell("gavel -s class/a --shard 1/1 --json r.json; gavel merge r.json --json -")
        .says("solve.py");
}

#[test]
fn two_candidates_are_named_and_neither_gets_a_mark() {
    let guarded = "def f(): print(input())\nif __name__ == '__main__': f()";
    let pairs: [[(&str, &str); 2]; 8] = [
        [("main (1).py", SUM_PY), ("main.py", WRONG_PY)],
        [("final.py", SUM_PY), ("main.py", WRONG_PY)],
        [("double.py", SUM_PY), ("main.py", "print('Hi, PyCharm')")],
        [("v1/main.py", WRONG_PY), ("v2/main.py", SUM_PY)],
        [("hello.py", "print('hello')"), ("test_scores.py", SUM_PY)],
        [("check.py", "import work\nprint(1)"), ("work.py", guarded)],
        [("main.c", WRONG_C), ("main.py", SUM_PY)],
        [("a.c", WRONG_C), ("b.c", WRONG_C)],
    ];
    needs!("python3", "gcc");
    for pair in pairs {
        let said = class(&[("x", &pair)]).judge("--solutions class").exits(2).gives("JE");
        assert_eq!(said.standings("score"), ["null"]);
        said.says(&format!("{}, {}", pair[0].0, pair[1].0));
    }
    let copies = [("main.c", WRONG_C), ("util.c", "int n;"), ("util (1).c", "int n;")];
    class(&[("x", &copies)]).judge("--solutions class").gives("JE").says("util.c, util (1).c");
    class(&[("x", &[("a.scala", ""), ("b/c.txt", "")])])
        .judge("--solutions class")
        .says("a.scala, b/c.txt");
}

#[test]
fn projects_of_c_and_cpp_build() {
    needs!("gcc", "g++");
    let main = "#include <stdio.h>\n#include \"add.h\"\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", add(a, b)); }";
    let header = "#ifdef __cplusplus\nextern \"C\"\n#endif\nint add(int, int);";
    let add = "#include <add.h>\nint add(int new, int b) { return new + b; }\n#ifdef TEST\nint main() {}\n#endif";
    let project = class(&[
        (
            "clion",
            &[
                ("main.cpp", &fixture("sum/sum.c")),
                ("cmake-build-debug/CMakeFiles/Id.cpp", WRONG_C),
            ],
        ),
        (
            "cmake",
            &[
                ("a.c", &fixture("sum/sum.c")),
                ("b.c", WRONG_C),
                ("draft.c", "?"),
                ("CMakeLists.txt", "# b.c\nadd_executable(a a.c)"),
            ],
        ),
        (
            "included",
            &[
                ("p.c", &format!("#include \"q.c\"\n{main}")),
                ("add.h", header),
                ("q.c", "int add(int a, int b) { return a + b; }"),
            ],
        ),
        (
            "make",
            &[
                ("src/run.c", main),
                ("src/add.c", add),
                ("include/add.h", header),
                ("tests/check.c", WRONG_C),
                ("lib/stdio.h", "?"),
                ("Makefile", "run: $(wildcard src/*.c)"),
            ],
        ),
        ("mixed", &[("run.cpp", main), ("add.c", add), ("include/add.h", header)]),
    ]);
    assert_eq!(entries(&project), "main.cpp a.c p.c src/run.c run.cpp");
    project.judge("-s class/make -s class/mixed").gives("AC AC");
}

#[test]
fn projects_of_java_build() {
    needs!("javac", "jar");
    let program = |head: &str, name: &str, printed: &str| {
        format!(
            "{head} public class {name} {{ public static void main(String[] a) throws Exception {{ System.out.println({printed}); }} }}"
        )
    };
    let resource = "new String(App.class.getResourceAsStream(\"/three\").readAllBytes())";
    let pom = "<artifactId>Other</artifactId><mainClass>com.x.App</mainClass>";
    let helper = "package hw.util; public class Three { public static int n = 3; public static void main(String[] a) {} }";
    let project = class(&[
        (
            "eclipse",
            &[
                ("src/module-info.java", "module hw {}"),
                ("src/hw/Run.java", &program("package hw; import hw.util.*;", "Run", "Three.n")),
                ("src/hw/util/Three.java", helper),
                ("bin/hw/Run.class", "stale"),
            ],
        ),
        (
            "intellij",
            &[
                ("src/Main.java", &program("", "Main", "Library.n")),
                ("src/Draft.java", "class Draft { ? }"),
                (".idea/misc.xml", ""),
            ],
        ),
        (
            "maven",
            &[
                ("pom.xml", pom),
                ("src/main/java/com/x/App.java", &program("package com.x;", "App", resource)),
                ("src/main/java/com/x/Other.java", &program("package com.x;", "Other", "0")),
                ("src/main/resources/three", "3"),
                ("src/test/java/com/x/AppTest.java", "import org.junit.Test;"),
            ],
        ),
        (
            "textbook",
            &[
                ("Sum.java", "class Sum { int n = 3; }"),
                ("SumTest.java", &program("", "SumTest", "new Sum().n")),
            ],
        ),
    ]);
    project.file("../Library.java", "public class Library { public static int n = 3; }");
    project.shell("mkdir class/intellij/lib; cd ..; javac Library.java; jar cf project/class/intellij/lib/l.jar Library.class").exits(0);
    assert_eq!(
        entries(&project),
        "src/hw/Run.java src/Main.java src/main/java/com/x/App.java SumTest.java"
    );
    project.judge("class/eclipse/src/hw/Run.java -s class/maven -t 10").gives("AC AC");
}

#[test]
fn projects_of_other_languages_build() {
    needs!("go", "rustc", "mcs", "ghc", "fpc", "ruby", "php", "kotlinc");
    let go = "package main\nimport (\n\"fmt\"\n\"example.com/hw/internal/three\"\n)\nfunc main() { fmt.Println(three.N) }";
    let project = class(&[
        (
            "cs",
            &[
                ("P.cs", "class P { static void Main() { System.Console.Write(T.n); } }"),
                ("T.cs", "class T { public static int n = 3; }"),
                ("obj/Debug/A.cs", "?"),
            ],
        ),
        (
            "go",
            &[
                ("go.mod", "module example.com/hw\n\ngo 1.99.1"),
                ("cmd/a.go", go),
                ("cmd/a_test.go", "?"),
                ("internal/three/n.go", "package three\nconst N = 3"),
            ],
        ),
        (
            "hs",
            &[
                ("app/Run.hs", "import qualified My.Three as T\nmain = print T.n"),
                ("src/My/Three.hs", "module My.Three where\nn = 3 :: Int"),
            ],
        ),
        (
            "kt",
            &[
                ("src/Run.kt", "package hw\nfun main() = println(three())"),
                ("src/More.kt", "package hw\nfun three() = 3"),
            ],
        ),
        (
            "pas",
            &[
                ("p.pas", "uses Three; begin write(n) end."),
                ("three.pas", "unit Three; interface const n = 3; implementation end."),
            ],
        ),
        (
            "php",
            &[
                ("p.php", "<?php require __DIR__ . '/three.php'; echo N;"),
                ("three.php", "\u{feff}<?php const N = 3;"),
            ],
        ),
        ("rb", &[("p.rb", "require './lib/three'\nputs N"), ("lib/three.rb", "N = 3")]),
        (
            "rs",
            &[
                ("p.rs", "mod three; fn main() { print!(\"{}\", three::N) }"),
                ("three.rs", "pub const N: u8 = 3;"),
            ],
        ),
    ]);
    assert_eq!(entries(&project), "P.cs cmd/a.go app/Run.hs src/Run.kt p.pas p.php p.rb p.rs");
    project.judge("class/go/cmd/a.go class/pas/p.pas class/php/p.php").gives("AC AC AC");
}

#[test]
fn a_source_builds_however_it_was_saved() {
    needs!("gcc", "python3", "javac");
    let project = Project::with_sum();
    for (extension, comment) in [("c", "//"), ("py", "#"), ("java", "//")] {
        let source = fixture(&format!("sum/sum.{extension}"));
        let mut saved = savings(&format!("{comment} José\n{source}"));
        saved.push([comment.as_bytes(), b" Jos\xe9\n", source.as_bytes()].concat());
        for (index, bytes) in saved.iter().enumerate() {
            project.file(&format!("class/{index}.{extension}"), bytes);
        }
    }
    project.judge("--solutions class -t 10").exits(0).says("21 AC");
    project.judge("class/4.c class/5.py class/6.py class/6.java -t 10").gives("AC AC AC AC");
    // A module is mended too, wherever it lies.
    project.file("lib/n.h", &savings("#define N 3\n")[4]);
    project.file(
        "a/a.c",
        "#include <stdio.h>\n#include \"../lib/n.h\"\nint main() { printf(\"%d\", N); }",
    );
    project.judge("a/a.c").gives("AC");
    // In a literal, only a declared encoding says which letter is meant.
    project.file("lost.py", b"print(ord('\xe9') - 230)").judge("lost.py").gives("CE");
    project
        .file("named.py", b"# coding: cp1252\nprint(ord('\xe9') - 230)")
        .judge("named.py")
        .gives("AC");
}

#[test]
fn a_program_is_found_in_bin_in_a_package_and_with_no_extension() {
    needs!("python3", "ruby", "node");
    let calc = "class Calc\n  def n = 3\nend";
    let project = class(&[
        (
            "a",
            &[("bin/run.py", "from calc import n\nprint(n())"), ("calc.py", "def n(): return 3")],
        ),
        (
            "b",
            &[
                ("bin/sum", "#!/usr/bin/env ruby\nrequire 'calc'\nputs Calc.new.n"),
                ("lib/calc.rb", calc),
            ],
        ),
        ("c", &[("bin/cli.js", "console.log(require('..'))"), ("index.js", "module.exports = 3")]),
        (
            "d",
            &[
                ("calc/__main__.py", "from .ops import n\nprint(n)"),
                ("calc/ops.py", "n = 3"),
                ("calc/__init__.py", ""),
                ("setup.py", "setup()"),
            ],
        ),
        ("e", &[("src/main.py", "from src.ops import n\nprint(n)"), ("src/ops.py", "n = 3")]),
        ("f", &[("sum.py", SUM_PY), ("tempCodeRunnerFile.py", "print(input)")]),
    ]);
    assert_eq!(
        entries(&project),
        "bin/run.py bin/sum bin/cli.js calc/__main__.py src/main.py sum.py"
    );
}

#[test]
fn a_build_has_what_the_program_uses_and_what_its_project_lists() {
    needs!("gcc", "mcs", "javac", "go", "fpc");
    let calls =
        "#include <stdio.h>\n#include <three.h>\nint main() { printf(\"%d\", one() + two()); }";
    let reflects = "package app; class A { public static void main(String[] a) throws Exception {\n\
        Class.forName(\"app.\" + \"B\"); System.out.write(A.class.getResourceAsStream(\"n\").read()); System.out.flush(); } }";
    let project = class(&[
        (
            "c",
            &[
                ("a.c", calls),
                ("three.h", "#include \"lib\\one.h\"\nint two();"),
                ("Lib/One.h", "int one();"),
                ("prime_test.c", "int one() { return 1; }"),
                ("debug/log.c", "int two() { return 2; }"),
                ("tests/unused.c", "?"),
            ],
        ),
        (
            "cs",
            &[
                ("P.cs", "class P { static void Main() { System.Console.Write(3); } }"),
                ("Class1.cs", "?"),
                ("p.csproj", "<Compile Include=\"P.cs\" />"),
            ],
        ),
        (
            "go",
            &[
                ("a.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Print(n) }"),
                ("n_linux.go", "package main\nconst n = 3"),
                ("n_windows.go", "package main\nconst n = 3"),
            ],
        ),
        (
            "java",
            &[
                ("src/app/A.java", reflects),
                ("src/app/B.java", "package app; class B {}"),
                ("src/app/n", "3"),
            ],
        ),
        (
            "pas",
            &[
                ("p.dpr", "function n: integer; begin Result := 3 end; begin write(n) end."),
                ("q.pas", "begin end."),
                ("p.lpi", "<Filename Value=\"p.dpr\"/>"),
            ],
        ),
    ]);
    assert_eq!(entries(&project), "a.c P.cs a.go src/app/A.java p.dpr");
}
