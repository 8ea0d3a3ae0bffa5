//! What is remembered of a session between hook calls: where its turn began, and how it has gone.

use std::collections::BTreeMap;
use std::env;
use std::time::{Duration, SystemTime};

use hook_core::event::{Prompt, Stop};
use hook_core::state::Stored;
use hook_core::{Context, text};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::output::Signature;
use crate::store::{Shelf, Store};
use crate::tree::Tree;
use crate::view::View;

/// The user is waiting. Past this the turn has no baseline, and its stop runs the checks.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Session {
    /// By work tree, the snapshot from which on changes are the agent's and unchecked.
    pub baselines: BTreeMap<String, String>,
    /// The keys of the configured checks at that point.
    pub defined: Vec<String>,
    /// The turn has not come to a stop that dealt with its changes, so they carry over to the next.
    pub open: bool,
    /// Prompts reach us. If not, the hook is wired to stops alone.
    prompted: bool,
    pub turn: Turn,
    pub last_call: Option<Call>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Turn {
    /// Counts from 1: at 0 no turn is on record.
    pub number: u64,
    /// The host's name for it.
    id: Option<String>,
    pub blocks: u32,
    pub block: Option<Block>,
}

/// The last block, which the agent has yet to answer.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Block {
    pub snapshot: Option<String>,
    pub defined: Vec<String>,
    pub failures: Vec<Failing>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Failing {
    pub key: String,
    pub dir: String,
    /// For the user.
    pub line: String,
    pub signature: Signature,
}

/// A stop that has been answered.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    digest: String,
    binary: String,
    /// The work tree as it was left.
    snapshot: Option<String>,
    ended: SystemTime,
}

impl Stored for Session {
    const VERSION: u32 = 1;
}

pub(crate) fn on_start(config: &Config, cx: &Context) {
    let store = Store::of(&cx.project);
    if cx.session.id.is_some() && Session::read(&store, cx).is_none() {
        let baselines = baselines(&store, cx);
        Session::update(&store, cx, |session| {
            if session.turn.number == 0 {
                (session.baselines, session.defined) = (baselines, config.keys());
            }
        });
    }
}

pub(crate) fn on_prompt(prompt: &Prompt, config: &Config, cx: &Context) {
    let store = Store::of(&cx.project);
    let starts_turn = |session: &Session| {
        prompt.from_user && (cx.session.turn.is_none() || cx.session.turn != session.turn.id)
    };
    let starts_afresh = |session: &Session| starts_turn(session) && !session.open;
    let known = Session::read(&store, cx).unwrap_or_default();
    let baselines =
        (cx.session.id.is_some() && starts_afresh(&known)).then(|| baselines(&store, cx));
    Session::update(&store, cx, |session| {
        if let Some(baselines) = baselines.filter(|_| starts_afresh(session)) {
            (session.baselines, session.defined) = (baselines, config.keys());
        }
        if starts_turn(session) {
            session.next_turn();
        }
        session.turn.id.clone_from(&cx.session.turn);
        (session.open, session.prompted, session.last_call) = (true, true, None);
    });
}

fn baselines(store: &Store, cx: &Context) -> BTreeMap<String, String> {
    let tree = Tree::of(cx);
    View::take(&tree, store, PATIENCE).map(|view| (tree.key(), view.keep())).into_iter().collect()
}

impl Session {
    pub(crate) fn read(store: &Store, cx: &Context) -> Option<Self> {
        store.read(Shelf::Sessions, &file_name(cx)?)
    }

    pub(crate) fn update(store: &Store, cx: &Context, change: impl FnOnce(&mut Self)) {
        let Some(name) = file_name(cx) else { return };
        let _lock = store.lock_sessions();
        let mut session = Self::read(store, cx).unwrap_or_default();
        change(&mut session);
        store.write(Shelf::Sessions, &name, &session);
    }

    /// Moves on to the turn that a stop belongs to, where no prompt has told us of it.
    pub(crate) fn infer_turn(&mut self, stop: &Stop, cx: &Context) {
        if self.turn.number > 0 && (self.prompted || stop.after_block) {
            return;
        }
        // A host that does not name its turns may also forget that it was blocked.
        if cx.session.turn.is_none() && self.turn.block.take().is_some() {
            return;
        }
        self.next_turn();
    }

    fn next_turn(&mut self) {
        self.turn = Turn { number: self.turn.number + 1, ..Turn::default() };
    }

    /// Whether another copy of the hook has answered this very stop. Two stops can look alike, but
    /// the host does not start the second before the first has ended.
    pub(crate) fn has_answered(&self, this: &Call, started: SystemTime) -> bool {
        self.last_call.as_ref().is_some_and(|last| {
            (&last.digest, &last.snapshot) == (&this.digest, &this.snapshot)
                && (last.ended >= started || last.binary != this.binary)
        })
    }
}

impl Call {
    pub(crate) fn of(cx: &Context, view: Option<&View>) -> Option<Self> {
        let binary = env::args_os().next()?.to_string_lossy().into_owned();
        let snapshot = view.map(|view| view.id.clone());
        Some(Self { digest: cx.call_digest()?, binary, snapshot, ended: SystemTime::now() })
    }
}

fn file_name(cx: &Context) -> Option<String> {
    cx.session.id.as_ref().map(text::short_digest)
}
