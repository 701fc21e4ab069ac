//! Which precompiled header a build gets, and when one is made. Most of a small program's build is the same
//! standard headers again. Failing to make one costs only time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, OnceLock};

use super::header_maker::{Header, HeaderMaker, HeaderSource};
use super::header_plan::{Contents, worth_precompiling};
use crate::support::sync::lock;

#[derive(Default)]
pub struct Headers {
    /// How many of the sources that a class will build could take each contents.
    announced: Mutex<BTreeMap<Contents, u32>>,
    /// The headers to precompile for a class. Without a plan each source gets its own, for its next edit.
    plan: OnceLock<Vec<Contents>>,
    /// How far each header has come, by its key.
    progress: Mutex<HashMap<String, Progress>>,
}

#[derive(Clone)]
enum Progress {
    /// One build has gone without it.
    Missed,
    /// A thread is making it. Meanwhile the others do not wait.
    Begun,
    Ready(Header),
    Failed,
}

/// How sure it is that more builds will want a header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prospect {
    /// The build has the flags of every program's first build.
    Sure,
    /// Only some programs are built so. In a class, the header is made once a second build wants it.
    Unsure,
    /// The build uses a header only if it is there already.
    None,
}

/// What one build asks for.
pub struct Request<'r> {
    pub maker: &'r HeaderMaker<'r>,
    /// All that the source could take from a header.
    pub contents: Contents,
    pub prospect: Prospect,
    /// Whether the header may declare instances `extern`.
    pub shares_instances: bool,
}

impl Headers {
    pub fn announce(&self, contents: Contents) {
        *lock(&self.announced).entry(contents).or_insert(0) += 1;
    }

    pub fn is_for_class(&self) -> bool {
        !lock(&self.announced).is_empty()
    }

    /// The header that saves the build most, of those that are ready or that it makes now.
    pub fn best_for(&self, request: &Request<'_>) -> Option<Header> {
        let maker = request.maker;
        let only_includes = Contents::without_instances(request.contents.includes);
        let planned = match self.plan(request) {
            Some(plan) => plan,
            None => vec![only_includes.clone()],
        };
        let mut usable = planned.clone();
        // A header whose instances do not compile under the author's flags can still be made without them.
        for contents in planned.iter().filter(|one| !one.instances.is_empty()) {
            usable.push(Contents::without_instances(contents.includes));
        }
        usable.retain(|contents| contents.saving_for(&request.contents) > 0);
        usable.sort_by_key(|contents| Reverse(contents.saving_for(&request.contents)));

        for contents in &usable {
            let source = HeaderSource::of(contents);
            match self.advance(maker, &source, request.prospect) {
                Progress::Ready(header) => return Some(header),
                Progress::Failed => {}
                Progress::Missed => break,
                Progress::Begun => {
                    if request.prospect == Prospect::Sure {
                        self.make_another(maker, &planned);
                    }
                    break;
                }
            }
        }
        // Too few late submissions for a plan may still find what an earlier run made.
        if only_includes.includes.saving() > 0 {
            usable.push(only_includes);
        }
        let mut sources = usable.iter().map(HeaderSource::of);
        sources.find_map(|source| self.get(maker, &source, Prospect::None))
    }

    /// The header that is made from `source`, if it is ready or is made now.
    pub fn get(
        &self,
        maker: &HeaderMaker<'_>,
        source: &HeaderSource,
        prospect: Prospect,
    ) -> Option<Header> {
        match self.advance(maker, source, prospect) {
            Progress::Ready(header) => Some(header),
            Progress::Missed | Progress::Begun | Progress::Failed => None,
        }
    }

    /// Makes one of the `planned` headers that nobody has begun. The class needs it anyway, and meanwhile
    /// the header that this thread wants may become ready.
    fn make_another(&self, maker: &HeaderMaker<'_>, planned: &[Contents]) {
        for contents in planned {
            let source = HeaderSource::of(contents);
            if let Progress::Missed = self.advance(maker, &source, Prospect::None) {
                self.advance(maker, &source, Prospect::Sure);
                return;
            }
        }
    }

    /// Looks for a header, makes it if it is due, and returns how far it has come.
    fn advance(
        &self,
        maker: &HeaderMaker<'_>,
        source: &HeaderSource,
        prospect: Prospect,
    ) -> Progress {
        let Ok(key) = maker.key(source) else {
            return Progress::Failed;
        };
        let name = key.hex();
        let known = lock(&self.progress).get(&name).cloned();
        match known {
            Some(Progress::Missed) => {}
            Some(progress) => return progress,
            None => {
                if let Some(header) = maker.find(source) {
                    return self.record(name, Progress::Ready(header));
                }
            }
        }
        if prospect == Prospect::None {
            return Progress::Missed;
        }
        let is_due = prospect == Prospect::Sure || known.is_some() || !self.is_for_class();
        {
            let mut all_progress = lock(&self.progress);
            let progress = all_progress.entry(name.clone()).or_insert(Progress::Missed);
            if !is_due || !matches!(progress, Progress::Missed) {
                return progress.clone();
            }
            *progress = Progress::Begun;
        }
        let progress = maker.make(source).map_or(Progress::Failed, Progress::Ready);
        self.record(name, progress)
    }

    fn record(&self, name: String, progress: Progress) -> Progress {
        lock(&self.progress).insert(name, progress.clone());
        progress
    }

    /// The headers to precompile for builds like that of `request`, if a class has been announced.
    fn plan(&self, request: &Request<'_>) -> Option<Vec<Contents>> {
        let announced = lock(&self.announced);
        if announced.is_empty() {
            return None;
        }
        let mut plan = self
            .plan
            .get_or_init(|| worth_precompiling(&announced))
            .clone();
        if !request.shares_instances {
            for contents in &mut plan {
                contents.instances.clear();
            }
        }
        Some(plan)
    }
}
