//! A bounded cache of small answers about large texts.
//!
//! It has two generations. When the young one is full it becomes the old one, and the answers that were not asked for
//! again in that time are dropped.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    mem,
    sync::{Mutex, MutexGuard, PoisonError},
};

/// The answers kept in each generation. That is the blocks of many long sessions, in about a megabyte.
const GENERATION_SIZE: usize = 50_000;

/// Keeps only a secretly keyed hash of each question, so nobody can aim one text at another's answer.
pub(crate) struct HashedCache<T> {
    keys: RandomState,
    generations: Mutex<[HashMap<u64, T>; 2]>,
}

impl<T> Default for HashedCache<T> {
    fn default() -> Self {
        Self { keys: RandomState::new(), generations: Mutex::default() }
    }
}

impl<T: Clone> HashedCache<T> {
    fn generations(&self) -> MutexGuard<'_, [HashMap<u64, T>; 2]> {
        self.generations.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn key(&self, question: impl Hash) -> u64 {
        self.keys.hash_one(question)
    }

    pub fn get(&self, key: u64) -> Option<T> {
        let old = match &mut *self.generations() {
            [young, _] if young.contains_key(&key) => return young.get(&key).cloned(),
            [_, old] => old.remove(&key)?,
        };
        self.insert(key, old.clone());
        Some(old)
    }

    pub fn insert(&self, key: u64, answer: T) {
        let [young, old] = &mut *self.generations();
        if young.len() >= GENERATION_SIZE {
            *old = mem::take(young);
        }
        young.insert(key, answer);
    }

    pub fn get_or_insert_with(&self, question: impl Hash, answer: impl FnOnce() -> T) -> T {
        let key = self.key(question);
        self.get(key).unwrap_or_else(|| {
            let answer = answer();
            self.insert(key, answer.clone());
            answer
        })
    }
}
