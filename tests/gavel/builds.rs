use crate::support::{Project, Said, eventually, find_tool};

const PRINTS_N: &str = "#include <stdio.h>\n#include \"n.h\"\nint main() { printf(\"%d\", N); }";

fn entries(project: &Project) -> usize {
    std::fs::read_dir(project.path("../cache/gavel"))
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().path().join("program").exists())
        .count()
}

#[test]
fn a_build_is_reused_until_anything_that_it_read_changes() {
    needs!("gcc");
    let project = Project::with_sum().with_own_cache();
    project
        .file("a.c", PRINTS_N)
        .file("lib/n.h", "#ifndef N\n#define N 3\n#endif")
        .file("gavel.toml", "[language.c]\ninclude = ['lib']");
    project.judge("a.c").gives("AC");
    project.file("unrelated.c", "").judge("a.c").gives("AC");
    assert_eq!(entries(&project), 1);
    // The same size, and the same modification time.
    project.shell("cp -p lib/n.h old; sed -i s/3/4/ lib/n.h; touch -r old lib/n.h").exits(0);
    project.judge("a.c").gives("WA");
    project
        .file("gavel.toml", "[language.c]\ninclude = ['lib']\nflags = '-DN=3'")
        .judge("a.c")
        .gives("AC");
    project.file("n.h", "#undef N\n#define N 5").judge("a.c").gives("WA").says("got 5");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_header_that_only_the_compiler_knows_of_counts_too() {
    needs!("gcc");
    let project = Project::with_sum();
    project
        .file("a.c", PRINTS_N.replace("n.h", "../far/n.txt"))
        .file("../far/n.txt", "#define N 3");
    project.judge("a.c").gives("CE").says("--allow");
    project.judge("a.c --allow ../far").gives("AC");
    project.file("../far/n.txt", "#define N 4").judge("a.c --allow ../far").gives("WA");
    project.judge("a.c").gives("CE");
}

#[test]
fn a_new_compiler_builds_again() {
    needs!("gcc");
    let project = Project::with_sum();
    let compiler = |n| {
        _ = project.script(
            "tools/cc",
            &format!("exec {} -DN={n} \"$@\"", find_tool("gcc").unwrap().display()),
        )
    };
    project
        .file("a.c", PRINTS_N)
        .file("n.h", "")
        .file("gavel.toml", "[language.c]\ncompiler = 'tools/cc'");
    compiler(3);
    project.judge("a.c").gives("AC");
    compiler(4);
    project.judge("a.c").gives("WA");
}

#[test]
fn runs_at_once_share_a_cache_that_stays_bounded() {
    needs!("gcc");
    let project = Project::with_sum().with_own_cache().env("GAVEL_CACHE_LIMIT", "2M");
    (0..6).for_each(|index| {
        _ = project.file(&format!("{index}.c"), format!("int v{index};\n{PRINTS_N}"))
    });
    project.file("n.h", "#define N 3");
    let runs: Vec<_> = (0..12)
        .map(|index| project.command(&format!("{}.c", index % 6)).spawn().unwrap())
        .collect();
    runs.into_iter().for_each(|run| _ = Said::from(run.wait_with_output().unwrap()).exits(0));
    project.file("n.h", "#define N (3)").gavel("0.c").exits(0);
    // Each static program is some 700 KB.
    assert!((1..=3).contains(&entries(&project)), "{}", entries(&project));
}

#[test]
fn a_compile_error_is_shown_once_and_fails_every_case() {
    needs!("gcc", "python3");
    let project = Project::with_sum();
    project.case("cases/2", "", "").file("a.c", "#error my own words").file("a.py", "print(3");
    assert_eq!(
        project
            .judge("a.c")
            .exits(1)
            .gives("CE CE")
            .stderr
            .matches("error: #error my own words")
            .count(),
        1
    );
    project.judge("a.py").gives("CE CE").says("SyntaxError");
}

#[test]
fn c_and_cpp_are_linked_statically_unless_for_debugging() {
    needs!("gcc", "g++");
    // `AT_BASE` is the address of the dynamic loader.
    let source = "#include <stdio.h>\n#include <sys/auxv.h>\n\
        int main() { puts(getauxval(AT_BASE) ? \"dynamic\" : \"static\"); }";
    for name in ["a.c", "a.cpp"] {
        let project = Project::new();
        project.file(name, source).case("cases/1", "", "static\n").judge(name).gives("AC");
        project.file("cases/1.out", "dynamic\n").judge(&format!("{name} --debug")).gives("AC");
    }
}

#[test]
fn a_build_has_limits() {
    let project = Project::with_sum();
    project.script("chatty", "head -c 50000000 /dev/zero; sleep 20").file("a.x", "");
    project.file("gavel.toml", "[language.x]\nextensions = ['x']\ncompiler = './chatty'");
    project.judge("a.x").gives("CE").says("the compiler wrote more than 16 MiB");
}

/// Builds `a.cpp`, and waits for the header, whose maker holds descriptor 3 open.
fn precompile(project: &Project, flags: &str) {
    project.shell(&format!("env -u CI gavel a.cpp {flags} 3>&1"));
}

fn headers(project: &Project) -> usize {
    project.shell("find ../cache -name '*.gch'").stdout.lines().count()
}

#[test]
fn a_verdict_does_not_wait_for_the_precompiled_header() {
    needs!("g++");
    let project = Project::with_sum().with_own_cache();
    let source = "#include <bits/stdc++.h>\nint main() { std::cout << 3; }";
    // This compiler makes a header only once the test lets it.
    let gate = project.file("../gate/.keep", "").path("../gate").display().to_string();
    let waits = format!("for i in $(seq 600); do [ -e {gate}/open ] && break; sleep 0.1; done");
    project.script("cxx", &format!("case $* in *c++-header*) {waits};; esac\nexec g++ \"$@\""));
    project.file("gavel.toml", "[language.cpp]\ncompiler = './cxx'").file("a.cpp", source);
    project.shell(&format!("env -u CI gavel a.cpp --allow {gate} --allow cxx")).exits(0);
    assert_eq!(headers(&project), 0);
    project.file("../gate/open", "");
    eventually("the header is made", || headers(&project) == 1);
}

#[test]
fn a_template_with_pragmas_gets_the_same_machine_code_with_the_header() {
    needs!("g++", "objdump");
    let body = r#"
        using namespace std;
        double dot(const vector<double>& a) { return inner_product(a.begin(), a.end(), a.begin(), 0.0); }
        int main(int count, char**) {
            vector<double> a(count * 99); iota(a.begin(), a.end(), 0.5); sort(a.rbegin(), a.rend());
            map<int, string> m; m[__builtin_popcount(count)] = to_string(sqrt(dot(a)));
            assert(isnan(a[0]) == false); cout << m.begin()->second << bitset<999>(count).count();
        }"#;
    let target = if cfg!(target_arch = "x86_64") { "avx2,bmi2,popcnt" } else { "+simd" };
    for above in [
        format!("#pragma GCC optimize(\"Ofast,unroll-loops\")\n#pragma GCC target(\"{target}\")"),
        "#include <cassert>\n#ifdef LOCAL\n#include \"debug.h\"\n#else\n#define NDEBUG\n\
         #pragma GCC optimize(\"O3\")\n#endif\n#include <vector>"
            .to_owned(),
    ] {
        let project = Project::with_sum().with_own_cache();
        // Under `-H`, a build's messages say whether it used the header, and a warning keeps them.
        project.file("gavel.toml", "[language.cpp]\nflags = '-H -Wall'");
        let source = format!("{above}\n#include <bits/stdc++.h>\n{body}\nstatic int unused;");
        project.file("a.cpp", &source);
        precompile(&project, "");
        project.file("a.cpp", source + "\n").gavel("a.cpp -v").says("prefix.h.gch");
        let code = "for p in ../cache/gavel/*/program; do objdump -d $p | tail -n +4 | cksum; done";
        let sums = project.shell(code).stdout;
        let [plain, quick] = Vec::from_iter(sums.lines())[..] else { panic!("{sums}") };
        assert_eq!(plain, quick, "{above}");
    }
}

#[test]
fn a_build_with_the_precompiled_header_means_what_the_plain_build_means() {
    needs!("g++");
    const INCLUDE: &str = "#include <bits/stdc++.h>";
    // A small header stands in for the real one, so that many can be made quickly.
    let project = Project::new().with_own_cache().env("CI", "true");
    project.file("cases/1.in", "").file(
        "../system/bits/stdc++.h",
        "#pragma once\n#include <cassert>\n#include <cerrno>\n#include <climits>\n#include <cstdio>\n\
         #undef max\n#ifdef SWITCH\n#define SEEN 1\n#endif\ninline int width() { return sizeof(int); }\n\
         struct Pair { char a; long b; };\n",
    );
    let body = r#"
        #define TEXT(...) #__VA_ARGS__
        #define SHOW(...) puts(TEXT(__VA_ARGS__));
        int main() { SHOW(INT_MAX EOF errno max(1, 2) SEEN twice(3) N assert(0) __COUNTER__ __LINE__)
                     SHOW(__FAST_MATH__ __OPTIMIZE__ __FINITE_MATH_ONLY__ __NO_INLINE__)
                     printf("%d %zu", width(), sizeof(Pair)); }"#;
    let preambles = [
        "",
        "#define INT_MAX 1000000000",
        "#define EOF 7",
        "#define errno mine",
        "#define max(a, b) a",
        "#define SWITCH",
        "#define NDEBUG",
        "#define N 1\n#define N 2",
        "#define twice( x ) x x // twice",
        "#define N \"//\"",
        "/* a\nb */ #  define N(x) 1",
        "#define N \\\n 5",
        "// \\\n#define SWITCH",
        "\u{feff}#define INT_MAX 1\r",
        "#pragma pack(1)",
        "// a\r#pragma pack(1)",
        "#define SWITCH\n#undef SWITCH",
        "#include <cassert>\n#define NDEBUG",
        "#include <climits>\n#undef INT_MAX",
        "#include <cstdio>\n#ifdef EOF\n#define SWITCH\n#endif",
        "#ifndef INT_MAX\n#define N 1\n#pragma GCC optimize(\"Ofast\")\n#endif",
        "#ifndef N\n#define N 4\n#else\n#include <missing>\n#endif",
        "#pragma GCC optimize(\"Ofast\")",
        "#pragma GCC optimize(\"O0\")\n#pragma comment(linker, \"/STACK:9\")",
    ];
    let system = project.path("../system").display().to_string();
    let flags = format!("--allow {system} --env CPLUS_INCLUDE_PATH={system}");

    for preamble in preambles {
        // The second build has the header, and also includes it twice.
        for again in ["", INCLUDE] {
            project.file("a.cpp", format!("{preamble}\n{INCLUDE}\n{again}\n{body}"));
            project
                .shell(&format!(
                    "g++ -std=gnu++20 -O2 -isystem {system} a.cpp && ./a.out >cases/1.out"
                ))
                .exits(0);
            precompile(&project, &flags);
            project.judge(&format!("a.cpp {flags}")).gives("AC");
        }
    }
    assert!(headers(&project) >= 19, "{}", headers(&project));
    // A header of the user's that hides one of the system's takes effect too.
    project.file("gavel.toml", "[language.cpp]\ninclude = ['lib']").file("lib/.keep", "");
    for edit in ["1", "2", "HIDDEN"] {
        if edit == "HIDDEN" {
            project.file("lib/climits", "#ifndef SEEK_SET\n#define HIDDEN 3\n#endif");
        }
        project.file(
            "a.cpp",
            format!("{INCLUDE}\n#include <climits>\nint main() {{ printf(\"%d\", !!{edit}); }}"),
        );
        project.file("cases/1.out", "1").judge(&format!("a.cpp {flags}")).gives("AC");
    }
}

#[test]
fn a_damaged_build_is_made_again() {
    needs!("gcc");
    let project = Project::with_sum().with_own_cache();
    project.add("sum/sum.c").gavel("sum.c").exits(0);
    for damage in [
        "truncate -s 0 */program",
        "for f in */program; do cp -p $f ../old; dd if=/dev/zero of=$f bs=4k seek=1 count=99 conv=notrunc; touch -r ../old $f; done",
        "chmod -x */program",
        "rm */program",
        "truncate -s 0 */.seal */program",
        "truncate -s 0 *.note */*",
    ] {
        project.shell(&format!("cd ../cache/gavel && {damage}")).exits(0);
        project.judge("sum.c").gives("AC");
    }
}
