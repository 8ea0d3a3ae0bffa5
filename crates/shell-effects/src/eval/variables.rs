//! A map of variables that is cheap to copy, change and merge, as every branch does.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::marks::UNKNOWN;

/// Copies share all buckets but those in which they differ.
const BUCKETS: usize = 32;
/// A variable with more values than this has an unknown one in place of the rest.
const MAX_VALUES: usize = 16;

type Bucket = Option<Rc<BTreeMap<Rc<str>, Rc<Variable>>>>;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Variables(Rc<[Bucket; BUCKETS]>);

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Variable {
    /// `None` is whatever the environment holds.
    pub values: Vec<Option<Rc<str>>>,
    pub exported: bool,
}

/// The shell's own variables change all the time, so they have the first bucket to themselves.
fn bucket(name: &str) -> usize {
    let hash = name.bytes().fold(0_usize, |hash, byte| hash.wrapping_mul(33) ^ usize::from(byte));
    if name.len() == 1 || name == "OLDPWD" { 0 } else { 1 + hash % (BUCKETS - 1) }
}

impl Variables {
    pub(super) fn get(&self, name: &str) -> Option<&Variable> {
        self.0[bucket(name)].as_ref()?.get(name).map(Rc::as_ref)
    }

    pub(super) fn put(&mut self, name: &str, variable: Option<Variable>) {
        let bucket = Rc::make_mut(Rc::make_mut(&mut self.0)[bucket(name)].get_or_insert_default());
        match variable {
            Some(variable) => bucket.insert(name.into(), Rc::new(variable)),
            None => bucket.remove(name),
        };
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Variable)> {
        let entries = self.0.iter().flatten().flat_map(|bucket| bucket.iter());
        entries.map(|(name, variable)| (name.as_ref(), variable.as_ref()))
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().flatten().map(|bucket| bucket.len()).sum()
    }

    /// Adds the values of `other`, and returns how many variables it had to look at.
    pub(super) fn absorb(&mut self, other: &Variables) -> usize {
        if Rc::ptr_eq(&self.0, &other.0) {
            return 0;
        }
        let (before, mut work) = (self.clone(), 0);
        for (ours, theirs) in before.0.iter().zip(other.0.iter()) {
            if ours.as_ref().map(Rc::as_ptr) == theirs.as_ref().map(Rc::as_ptr) {
                continue;
            }
            for name in ours.iter().chain(theirs).flat_map(|bucket| bucket.keys()) {
                work += 1;
                let [a, b] = [ours, theirs].map(|bucket| bucket.as_ref()?.get(name));
                if let Some(first) = a.or(b).filter(|_| a != b) {
                    let mut merged = Variable::clone(first);
                    merged.add(a.and(b).map_or(&[None], |second| &second.values));
                    self.put(name, Some(merged));
                }
            }
        }
        work
    }
}

impl Variable {
    pub(super) fn add(&mut self, values: &[Option<Rc<str>>]) {
        for value in values {
            if !self.values.contains(value) {
                self.values.push(value.clone());
            }
        }
        if self.values.len() > MAX_VALUES {
            self.values.truncate(MAX_VALUES - 1);
            self.values.push(Some(UNKNOWN.to_string().into()));
        }
    }
}
