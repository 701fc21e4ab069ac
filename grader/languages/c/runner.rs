//! The object that runs a suite's tests: our listener and the framework's own code, compiled once for an assignment.

use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result};

use super::compiler::Arguments;
use super::flags::{asks_for_warning, starts_with_any};
use super::flavour::Flavour;
use super::framework::{CATCH_SOURCE, Framework, is_frameworks_own};
use super::header_maker::HeaderSource;
use super::headers::Prospect;
use super::includes::Includes;
use super::link;
use super::linking::Linking;
use super::products::{self, Command, OwnFile};
use super::source::included_names;
use super::tools::Tools;
use crate::model::{File, Suite};
use crate::support::cache::Key;
use crate::support::paths::file_name;

const EVENTS: &str = include_str!("runtime/events.hpp");
const CATCH_LISTENER: &str = include_str!("runtime/for_catch.cpp");
const DOCTEST_LISTENER: &str = include_str!("runtime/for_doctest.cpp");
const GOOGLE_LISTENER: &str = include_str!("runtime/for_gtest.cpp");

/// What is linked with a suite's tests.
pub struct Runner {
    pub framework: Framework,
    pub object: PathBuf,
    pub libraries: &'static [&'static str],
    /// A text that does what the tests' include of the framework does.
    pub header_text: String,
}

impl Runner {
    /// The course's copy of the framework may be among `supplied` or among the suite's own files.
    pub fn for_suite(tools: &Tools<'_>, suite: &Suite, supplied: &[File]) -> Result<Self> {
        let source = RunnerSource::of(suite, supplied)?;
        Ok(Self {
            framework: source.framework,
            object: source.object(tools)?,
            libraries: source.libraries(),
            header_text: source.header_text(),
        })
    }

    /// Compiles the runner of `suite`. That takes seconds, so another core precompiles the tests' header meanwhile.
    pub fn prepare(tools: &Tools<'_>, suite: &Suite, supplied: &[File]) -> Result<()> {
        let source = RunnerSource::of(suite, supplied)?;
        thread::scope(|scope| {
            if rayon::current_num_threads() > 1 {
                scope.spawn(|| source.precompile_header(tools, suite));
            }
            source.object(tools)
        })?;
        Ok(())
    }

    /// Whether the framework's own code may use threads.
    pub fn has_threads(&self) -> bool {
        self.framework != Framework::Catch2
    }
}

/// What a runner is compiled from.
struct RunnerSource<'a> {
    framework: Framework,
    /// The framework's header, as the tests name it.
    included_as: String,
    /// The files of the course's own copy of the framework.
    copies: Vec<&'a File>,
}

impl<'a> RunnerSource<'a> {
    fn of(suite: &'a Suite, supplied: &'a [File]) -> Result<Self> {
        let authors_files = || suite.code.all().chain(supplied);
        let (framework, included_as) = Framework::of(authors_files()).context(
            "it includes none of Catch2, doctest and GoogleTest. \
             Tests with a `main` of their own are a `driver` or a `command`",
        )?;
        let copies = authors_files().filter(|file| is_frameworks_own(&file.path));
        Ok(Self {
            framework,
            included_as,
            copies: copies.collect(),
        })
    }

    /// The text of the course's copy of the framework's header, or else an include of the installed one.
    fn header_text(&self) -> String {
        let is_header = |file: &&&File| file_name(&file.path) == file_name(&self.included_as);
        match self.copies.iter().find(is_header) {
            Some(copy) => String::from_utf8_lossy(&copy.bytes).into_owned(),
            None => format!("#include <{}>", self.included_as),
        }
    }

    /// Precompiles the framework's header for the usual build, if the tests are likely to start with it.
    fn precompile_header(&self, tools: &Tools<'_>, suite: &Suite) {
        let starts_with_header = |file: &File| {
            let mut names = included_names(file).into_iter();
            let first_other = names.find(|name| Includes::of_standard(name).is_none());
            first_other.as_ref() == Some(&self.included_as)
        };
        // clang's header depends on how the tests are linked, which is not known yet.
        let may_be_used = tools.environment.fast_paths && !tools.compiler.is_clang();
        if may_be_used && suite.code.files.iter().any(starts_with_header) {
            let flags = tools.flags.of(Flavour::default());
            let maker = tools.header_maker(&flags, &Linking::default());
            let source = HeaderSource::of_text(&self.header_text());
            tools.headers.get(&maker, &source, Prospect::Sure);
        }
    }

    fn has_copy(&self, name: &str) -> bool {
        self.copies.iter().any(|file| file_name(&file.path) == name)
    }

    /// The framework's header as the runner names it. A copy lies beside the runner's source.
    fn header(&self) -> &str {
        let name = file_name(&self.included_as);
        if self.has_copy(name) {
            name
        } else {
            &self.included_as
        }
    }

    fn libraries(&self) -> &'static [&'static str] {
        match self.framework {
            Framework::Catch3 if !self.has_copy(CATCH_SOURCE) => &["-lCatch2"],
            Framework::GoogleTest => &["-lgtest_main", "-lgtest", "-lpthread"],
            Framework::GoogleMock => &["-lgmock_main", "-lgmock", "-lgtest", "-lpthread"],
            Framework::Catch2 | Framework::Catch3 | Framework::Doctest => &[],
        }
    }

    /// Our listener, after the framework's header and such of its code as is not in a library.
    fn text(&self) -> String {
        let header = self.header();
        let start = match self.framework {
            Framework::Catch2 => format!(
                "#define CATCH_CONFIG_RUNNER\n\
                 #define CATCH_CONFIG_NO_POSIX_SIGNALS\n\
                 #include \"{header}\""
            ),
            Framework::Catch3 if self.has_copy(CATCH_SOURCE) => format!(
                "#define CATCH_AMALGAMATED_CUSTOM_MAIN\n\
                 #define CATCH_CONFIG_NO_POSIX_SIGNALS\n\
                 #include \"{CATCH_SOURCE}\""
            ),
            Framework::Catch3 => "#include <catch2/catch_all.hpp>\n\
                 #include <catch2/reporters/catch_reporters_all.hpp>"
                .into(),
            Framework::Doctest => format!(
                "#define DOCTEST_CONFIG_IMPLEMENT\n\
                 #define DOCTEST_CONFIG_NO_POSIX_SIGNALS\n\
                 #include \"{header}\""
            ),
            Framework::GoogleTest | Framework::GoogleMock => "#include <gtest/gtest.h>".into(),
        };
        let listener = match self.framework {
            Framework::Catch2 | Framework::Catch3 => CATCH_LISTENER,
            Framework::Doctest => DOCTEST_LISTENER,
            Framework::GoogleTest | Framework::GoogleMock => GOOGLE_LISTENER,
        };
        format!("{start}\n{EVENTS}\n{listener}")
    }

    /// The path of the runner's object, which is compiled unless the cache has it.
    fn object(&self, tools: &Tools<'_>) -> Result<PathBuf> {
        let text = self.text();
        let digest = Key::new("framework")
            .and(&text)
            .and_all(self.copies.iter().map(|file| &file.bytes));
        tools.runners.get(digest.hex(), || {
            self.compile(tools, &text)
                .with_context(|| self.how_to_install())
        })
    }

    fn compile(&self, tools: &Tools<'_>, text: &str) -> Result<PathBuf> {
        let mut files = vec![OwnFile::new("runner.cpp", text)];
        for copy in &self.copies {
            files.push(OwnFile {
                name: file_name(&copy.path),
                bytes: &copy.bytes,
            });
        }
        let mut command = Command::default();
        command.args.add(runner_flags(tools));
        command.args.add(link::flags_for_merging(&tools.compiler));
        command.args.add(["-c", "runner.cpp"]);
        products::make(&tools.compiler, &files, command, "runner.o")
    }

    fn how_to_install(&self) -> String {
        format!(
            "it needs {}. Install it (Debian, Ubuntu: `sudo apt install {}`), or put it beside the tests",
            self.header(),
            self.framework.package()
        )
    }
}

/// A harness's flags, without libraries, optimising and sanitizers, so that one runner serves every build.
/// The warnings that the author asks for are about students' code, and not about the framework's.
fn runner_flags(tools: &Tools<'_>) -> Vec<String> {
    let mut flags = tools.flags.of(Flavour {
        harness: true,
        unzeroed: true,
        ..Flavour::default()
    });
    flags.retain(|flag| {
        !asks_for_warning(flag) && !starts_with_any(flag, &["-l", "-O", "-fsanitize"])
    });
    flags
}
