//! The code that the user's own solution may use.

use crate::support::Project;

const PRINTS_N: &str = "#include <stdio.h>\nint main() { printf(\"%d\", N); }";

#[test]
fn a_solution_may_use_any_code_of_the_project_however_it_finds_it() {
    needs!("python3", "gcc", "node");
    let project = Project::new();
    project.file(".git/HEAD", "").case("round/cases/1", "", "3").file("lib/deep/three.py", "n = 3");
    let by_file = "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/../lib')\n";
    project.file(
        "round/a.py",
        format!("{by_file}print(__import__('de' + 'ep.thr' + 'ee', fromlist=['n']).n)"),
    );
    project.file(
        "round/b.py",
        "import sys\nsys.path.append('../lib/deep')\nimport three\nprint(three.n)",
    );
    project.file("round/c.c", format!("#define NAME \"../lib/n.h\"\n#include NAME\n{PRINTS_N}"));
    project.file("round/d.js", "console.log(require(['..', 'lib', 'n'].join('/')))");
    project.file("lib/n.h", "#define N 3").file("lib/n.js", "module.exports = 3");
    let judge = || project.shell("cd round; gavel a.py b.py c.c d.js --json -");
    judge().gives("AC AC AC AC");
    project.file("lib/n.h", "#define N 4");
    judge().gives("AC AC WA AC");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn cases_other_programs_and_dotfiles_stay_closed_even_in_a_library() {
    needs!("python3");
    let project = Project::new().env("PYTHONPATH", ".");
    let closed = [
        "cases/0.out",
        "more/1.out",
        "check.py",
        "b.py",
        ".hidden/a.py",
        "lib/.env",
        "report.json",
        "notes",
        "../outside.py",
    ];
    for (number, name) in closed.iter().chain(&["lib/open.py"]).enumerate() {
        project.file(name, "pass").case(
            &format!("cases/{number}"),
            project.path(name).to_str().unwrap(),
            "",
        );
    }
    project.file("a.py", "open(input())");
    let said = project.judge("a.py b.py --checker check.py --only a.py");
    said.gives("RE RE RE RE RE RE RE RE RE AC");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn the_environment_names_libraries_for_the_user_and_not_for_students() {
    needs!("gcc", "g++", "python3", "javac", "node");
    let mut project = Project::with_sum();
    for variable in ["CPATH", "CPLUS_INCLUDE_PATH", "PYTHONPATH", "CLASSPATH", "NODE_PATH"] {
        let folder = project.path(&format!("../{variable}"));
        project = project.env(variable, format!("/nowhere:{}", folder.display()));
    }
    project
        .file("../CPATH/n.h", "#define N 3")
        .file("class/a.c", format!("#include <n.h>\n{PRINTS_N}"));
    project
        .file("../CPLUS_INCLUDE_PATH/my/all", "#define N 3")
        .file("class/b.cpp", format!("#include <my/all>\n{PRINTS_N}"));
    project.file("../PYTHONPATH/pack/__init__.py", "print(open(__path__[0] + '/n.txt').read())");
    project.file("../PYTHONPATH/pack/n.txt", "3").file("class/c.py", "import pack");
    project.file("../NODE_PATH/n/index.js", "console.log(3)").file("class/d.js", "require('n')");
    project.file("class/e.java", crate::runtimes::java("N.n"));
    let compile = |n| {
        project.file("../N.java", format!("public class N {{ public static final int n = {n}; }}"));
        project.shell("javac -d ../CLASSPATH ../N.java").exits(0);
    };
    compile(3);
    project
        .shell("gavel class/* -c 'python3 -c \"import pack\"' -t 10 --json -")
        .gives("AC AC AC AC AC AC");
    project.judge("--solutions class").gives("CE CE RE RE CE");
    // The constant is compiled into the solution.
    compile(4);
    project
        .file("../CPATH/n.h", "#define N 4")
        .judge("class/a.c class/e.java -t 10")
        .gives("WA WA");
}

#[test]
fn a_compiler_that_lists_nothing_builds_again_when_a_module_changes() {
    needs!("fpc");
    let project = Project::with_sum();
    project.file("a.pas", "{$I lib/n.inc}\nbegin write(n) end.");
    project.file("lib/n.inc", "const n = 3;").judge("a.pas").gives("AC");
    project.file("lib/n.inc", "const n = 4;").judge("a.pas").gives("WA");
}

#[test]
fn a_library_may_be_a_jar_or_a_zip() {
    needs!("python3", "javac", "jar");
    let project = Project::with_sum();
    project
        .file("../N.java", "public class N { public static int n = 3; }")
        .file("../n.py", "print(3)");
    project.shell("cd ..; mkdir jars; javac N.java; jar cf jars/n.jar N.class; python3 -m zipfile -c n.zip n.py").exits(0);
    project.file("A.java", crate::runtimes::java("N.n")).file("a.py", "import n");
    project
        .shell("CLASSPATH='../jars/*' PYTHONPATH=../n.zip gavel A.java a.py -t 10 --json -")
        .gives("AC AC");
}

#[test]
fn a_path_that_is_written_out_leads_where_it_does_by_hand() {
    needs!("python3", "ruby", "gcc", "node");
    let project = Project::new();
    project.file(".git/HEAD", "").case("a/cases/1", "", "3").file("top.py", "print(3)");
    project.file("lib/n.py", "print(3)").file("lib/n.rb", "puts 3").file("a/beside.rb", "puts 3");
    project.file("a/1.py", "import sys\nsys.path += ['..', '../lib']\nimport n");
    project.file("a/2.py", "import os, sys\nsys.path.append(os.pardir)\nimport top");
    project.file("a/3.rb", "$:.unshift '../lib'\nrequire 'n'").file("a/4.rb", "require './beside'");
    project.file("a/5.js", "console.log(require('./n.json'))").file("a/n.json", "3");
    project
        .file("a/6.c", format!("#include \"table.txt\"\n{PRINTS_N}"))
        .file("a/table.txt", "#define N 3");
    project.shell("cd a; gavel [1-6].* --json -").gives("AC AC AC AC AC AC");
}
