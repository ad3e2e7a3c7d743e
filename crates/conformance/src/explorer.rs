//! What the explorer's quick and long tests share: its browser tests, and a program to profile.

use serde_json::Value;

use crate::{Run, Scratch, limpid, limpid_path, root, tool};

/// Runs the tests in `crates/explorer/web/tests`, in one setting of browser, width and look, or in all.
pub fn browser_tests(in_all_settings: bool) {
    let web = root().join("crates/explorer/web");
    if !web.join("node_modules").exists() {
        tool("npm").arg("ci").current_dir(&web).succeeds();
    }
    let mut npm = tool("npm");
    npm.arg("test").current_dir(web).env("LIMPID", limpid_path()).envs(in_all_settings.then_some(("SETTINGS", ".")));
    let outcome = npm.outcome();
    assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&[outcome.stdout, outcome.stderr].concat()));
}

/// A build of `hot.c`, as the program `hot`.
pub struct Build {
    pub scratch: Scratch,
    model: &'static str,
}

impl Build {
    /// `kind` is `-pie`, `-no-pie` or `-shared`.
    pub fn new(kind: &str) -> Build {
        let build = Build { scratch: Scratch::default(), model: if kind == "-no-pie" { "static" } else { "pic" } };
        let source = root().join("crates/explorer/web/tests/hot.c");
        build.run("clang-22", &["-O2", "-fPIC", "-emit-llvm", "-c", source.to_str().unwrap(), "-o", "hot.bc"]);
        build.link(kind, "-O2");
        build
    }

    pub fn run(&self, program: &str, words: &[&str]) -> String {
        tool(program).args(words).current_dir(self.scratch.folder()).stdout_text()
    }

    fn limpid(&self, words: &[&str]) -> String {
        let model = ["-relocation-model", self.model];
        limpid().args(words).args(model).current_dir(self.scratch.folder()).stdout_text()
    }

    pub fn link(&self, kind: &str, level: &str) {
        self.limpid(&["llc", "hot.bc", level, "-filetype=obj", "-o", "hot.o"]);
        if kind == "-shared" {
            self.run("clang-22", &["-shared", "hot.o", "-o", "libhot.so"]);
            self.run("clang-22", &["-L.", "-lhot", "-Wl,-rpath,$ORIGIN", "-o", "hot"]);
        } else {
            self.run("clang-22", &[kind, "hot.o", "-o", "hot"]);
        }
    }

    /// The share of `hot` in the profile, whether its instructions have costs, and the notices.
    pub fn explain(&self, profile: &str, level: &str) -> (f64, bool, String) {
        let page = self.limpid(&["explain", "hot.bc", level, "--profile", profile, "-o", "-"]);
        let data = |id: &str| -> Value {
            let start = page.split_once(&format!("id=\"{id}\">")).unwrap().1;
            serde_json::from_str(start.split_once("</script>").unwrap().0).unwrap()
        };
        let overview = data("overview");
        assert_eq!(overview["functions"][1]["name"], "hot");
        let heat = overview["functions"][1]["heat"].as_u64().unwrap();
        let in_lines: u64 =
            data("detail-1")["assembly"].as_array().unwrap().iter().map(|it| it[3].as_u64().unwrap()).sum();
        assert!(in_lines == 0 || in_lines == heat, "{in_lines} of {heat}");
        (heat as f64 / overview["profile"]["total"].as_f64().unwrap(), in_lines > 0, overview["notices"].to_string())
    }

    #[track_caller]
    pub fn finds_the_loop(&self, profile: &str) {
        let (share, has_lines, notices) = self.explain(profile, "-O2");
        assert!(share > 0.8 && has_lines && notices == "[]", "{profile}: {share}, {notices}");
    }
}
