//! Making one precompiled header, and finding one in the cache.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::compiler::{Arguments, Compiler};
use super::header_plan::Contents;
use super::instances::Instance;
use super::link;
use super::products::{self, Command, OwnFile};
use crate::support::cache::Key;

const PLUG_IN: &str = include_str!("runtime/instantiate.c");
/// The plug-in instantiates all that is pending when gcc comes to this line.
const INSTANTIATE: &str = "#pragma fairdice instantiate\n";
/// With this before `INSTANTIATE`, the plug-in has something to instantiate.
const PENDING: &str =
    "template <class T> T zero() { return T(); }\nint main() { return zero<int>(); }\n";
/// This line keeps the author's warnings from applying to a header of ours.
const NO_WARNINGS: &str = "#pragma GCC system_header\n";
const PRECOMPILED: &str = "h.gch";

/// How a compiler is made to instantiate a header's templates once, and not again in every build.
#[derive(Clone)]
pub enum Instantiation {
    /// clang has a flag for it.
    Flag,
    /// gcc needs `runtime/instantiate.c`, which has been built into this file.
    PlugIn(PathBuf),
    /// This compiler takes neither.
    InEachBuild,
}

impl Instantiation {
    pub fn of(compiler: &Compiler<'_>) -> Self {
        if compiler.is_clang() {
            return Self::Flag;
        }
        proven_plug_in(compiler).map_or(Self::InEachBuild, Self::PlugIn)
    }

    fn add_to(&self, command: &mut Command) {
        match self {
            Self::Flag => command.args.add(["-fpch-instantiate-templates"]),
            Self::PlugIn(path) => {
                command.args.add([format!("-fplugin={}", path.display())]);
                command.readable.push(path.clone());
            }
            Self::InEachBuild => {}
        }
    }
}

/// Builds the plug-in, and has the compiler show that it can load and use it.
fn proven_plug_in(compiler: &Compiler<'_>) -> Result<PathBuf> {
    let mut build = Command::default();
    build.args.add(["-shared", "-fPIC", "-nostdlib"]);
    build.args.add(["-x", "c", "plug-in.c"]);
    let source = OwnFile::new("plug-in.c", PLUG_IN);
    let plug_in = products::make(compiler, &[source], build, "plug-in.so")?;

    let mut proof = Command::default();
    Instantiation::PlugIn(plug_in.clone()).add_to(&mut proof);
    proof.args.add(["-Werror=unknown-pragmas", "-S"]);
    proof.args.add(["proof.cpp"]);
    let text = format!("{PENDING}{INSTANTIATE}");
    let source = OwnFile::new("proof.cpp", &text);
    products::make(compiler, &[source], proof, "proof.s")?;
    Ok(plug_in)
}

/// What a header is made from.
#[derive(Clone)]
pub struct HeaderSource {
    text: String,
    /// The instances that `text` uses.
    instances: Vec<Instance>,
}

impl HeaderSource {
    pub fn of(contents: &Contents) -> Self {
        let mut text = format!("{NO_WARNINGS}{}", contents.includes.text());
        text.extend(contents.instances.iter().map(Instance::user));
        let instances = contents.instances.iter().cloned().collect();
        Self { text, instances }
    }

    /// A header with this very `text`, such as a test framework's.
    pub fn of_text(text: &str) -> Self {
        Self {
            text: format!("{text}\n"),
            instances: Vec::new(),
        }
    }
}

/// A header in the cache, beside its precompiled form.
#[derive(Clone)]
pub struct Header {
    path: PathBuf,
    instances: Option<SharedInstances>,
}

/// Instances whose code has been compiled once for all.
#[derive(Clone)]
struct SharedInstances {
    /// A header that declares them `extern`. Were it precompiled, gcc would leave their constructors out of `object`.
    declarations: PathBuf,
    object: PathBuf,
}

impl Header {
    /// Puts the header before the source that `command` compiles.
    pub fn add_to(&self, command: &mut Command) {
        command.args.add(["-include"]);
        command.add_file(&self.path);
        command.readable.push(self.path.with_extension(PRECOMPILED));
        if let Some(instances) = &self.instances {
            command.args.add(["-include"]);
            command.add_file(&instances.declarations);
        }
    }

    /// The object that a program must be linked with, if it has been compiled with this header.
    pub fn into_object(self) -> Option<PathBuf> {
        Some(self.instances?.object)
    }
}

/// Makes the headers for builds that have the same flags.
pub struct HeaderMaker<'a> {
    pub compiler: &'a Compiler<'a>,
    /// The flags that bear on a header.
    pub flags: Vec<String>,
    pub instantiation: Instantiation,
}

impl HeaderMaker<'_> {
    /// The key of the header in the cache.
    pub fn key(&self, source: &HeaderSource) -> Result<Key> {
        let key = products::key_of(self.compiler, &self.command())?;
        Ok(key.and(self.text(source)))
    }

    /// The header, if an earlier run has made it.
    pub fn find(&self, source: &HeaderSource) -> Option<Header> {
        let cache = self.compiler.cache;
        let key = self.key(source).ok()?;
        let path = cache.path(&key, "h");
        if !holds(&path, &self.text(source)) {
            return None;
        }
        cache.find(&key, PRECOMPILED)?;
        Some(self.with_instances(path, source))
    }

    /// Puts the header into the cache, together with its precompiled form.
    pub fn make(&self, source: &HeaderSource) -> Result<Header> {
        let cache = self.compiler.cache;
        let key = self.key(source)?;
        let text = self.text(source);
        let folder = self.compiler.sandbox.folder()?;
        let path = cache.path(&key, "h");
        let output = folder.path().join("made");
        // clang refuses a precompiled header whose text has a new date, so a header that is whole is never touched.
        if !holds(&path, &text) {
            fs::write(&output, &text)?;
            cache.put_file(&key, "h", &output)?;
        }
        let mut command = self.command();
        command.add_file(&path);
        self.compiler
            .make(folder.path(), &command.args, &command.readable)?;
        cache.put_file(&key, PRECOMPILED, &output)?;
        Ok(self.with_instances(path, source))
    }

    /// The command that precompiles a header, but for the header's path, which is made from the key.
    fn command(&self) -> Command {
        let mut command = Command::default();
        command.args.add(&self.flags);
        self.instantiation.add_to(&mut command);
        command.args.add(["-w", "-o", "made", "-x", "c++-header"]);
        command
    }

    fn text(&self, source: &HeaderSource) -> String {
        match self.instantiation {
            Instantiation::PlugIn(_) => source.text.clone() + INSTANTIATE,
            Instantiation::Flag | Instantiation::InEachBuild => source.text.clone(),
        }
    }

    /// The header at `path`, with its instances if they can be compiled.
    fn with_instances(&self, path: PathBuf, source: &HeaderSource) -> Header {
        let mut header = Header {
            path,
            instances: None,
        };
        if !source.instances.is_empty() {
            header.instances = self.share(&source.instances, &header).ok();
        }
        header
    }

    fn share(&self, instances: &[Instance], header: &Header) -> Result<SharedInstances> {
        let mut command = Command::default();
        command.args.add(&self.flags);
        command.args.add(link::flags_for_merging(self.compiler));
        header.add_to(&mut command);
        command.args.add(["-w", "-c", "instances.cpp"]);
        let definitions: String = instances.iter().map(Instance::definition).collect();
        let source = OwnFile::new("instances.cpp", &definitions);
        let object = products::make(self.compiler, &[source], command, "instances.o")?;

        let folder = self.compiler.sandbox.folder()?;
        let draft = folder.path().join("declarations");
        let declarations: String = instances.iter().map(Instance::declaration).collect();
        fs::write(&draft, format!("{NO_WARNINGS}{declarations}"))?;
        let cache = self.compiler.cache;
        Ok(SharedInstances {
            declarations: cache.checked_path(&cache.put_checked(&draft, "hpp")?),
            object: link::merged(self.compiler, object),
        })
    }
}

fn holds(header: &Path, text: &str) -> bool {
    fs::read_to_string(header).is_ok_and(|stored| stored == text)
}
