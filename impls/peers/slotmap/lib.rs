//! The slotmap crate's SlotMap with no values. A handle is a key's FFI form: version, then slot.

mod contract;

use contract::*;
use slotmap::{DefaultKey, Key, KeyData, SlotMap};

type Pool = SlotMap<DefaultKey, ()>;

/// One more and insert would panic.
const MAX_LIVE: usize = u32::MAX as usize - 1;

#[inline(always)]
fn key(bits: u64) -> DefaultKey {
    KeyData::from_ffi(bits).into()
}

#[inline(always)]
fn insert(pool: &mut Pool) -> Option<u64> {
    (pool.len() != MAX_LIVE).then(|| pool.insert(()).data().as_ffi())
}

#[inline(always)]
fn slot_of(pool: &Pool, bits: u64) -> u32 {
    if pool.contains_key(key(bits)) {
        bits as u32
    } else {
        NO_SLOT
    }
}

unsafe extern "C" fn open(config: &Config, out: *mut Box<Pool>) -> Status {
    out.write(Box::new(Pool::with_capacity(config.capacity as usize)));
    Status::Ok
}

extern "C" fn close(_pool: Box<Pool>) {}

unsafe extern "C" fn create(pool: &mut Pool, out: *mut Handle) -> Status {
    insert(pool).map_or(Status::Full, |lo| {
        out.write(Handle { lo, hi: 0 });
        Status::Ok
    })
}

extern "C" fn destroy(pool: &mut Pool, handle: Handle) -> Status {
    pool.remove(key(handle.lo))
        .map_or(Status::NotAlive, |()| Status::Ok)
}

extern "C" fn resolve(pool: &Pool, handle: Handle) -> u32 {
    slot_of(pool, handle.lo)
}

extern "C" fn count(pool: &Pool) -> usize {
    pool.len()
}

unsafe extern "C" fn list(pool: &Pool, handles: *mut u64, room: usize) -> usize {
    let listed = room.min(pool.len());
    for (i, key) in pool.keys().take(listed).enumerate() {
        handles.add(i).write(key.data().as_ffi());
    }
    listed
}

extern "C" fn clear(pool: &mut Pool) {
    pool.clear();
}

unsafe extern "C" fn create_many(pool: &mut Pool, handles: *mut u64, n: usize) -> usize {
    for i in 0..n {
        match insert(pool) {
            Some(bits) => handles.add(i).write(bits),
            None => return i,
        }
    }
    n
}

unsafe extern "C" fn destroy_many(pool: &mut Pool, handles: *const u64, n: usize) -> usize {
    (0..n)
        .filter(|&i| pool.remove(key(*handles.add(i))).is_some())
        .count()
}

unsafe extern "C" fn resolve_many(pool: &Pool, handles: *const u64, slots: *mut u32, n: usize) {
    for i in 0..n {
        slots.add(i).write(slot_of(pool, *handles.add(i)));
    }
}

static SLOTMAP: Impl<Pool> = Impl {
    abi: ABI,
    name: b"slotmap\0".as_ptr(),
    summary: b"Rust's slotmap::SlotMap; guard: a test for full before create\0".as_ptr(),
    handle_bytes: 8,
    // Forged bits are not rejected: decoding makes a version odd, so two patterns name each key.
    promises: CHECKS_DESTROY | ZERO_IS_EMPTY | CLEAR_KILLS | REUSES_SLOTS,
    stale_horizon: 1 << 31,
    max_lifetimes: 0,
    spare_slots: 1,
    max_slots: u32::MAX,
    only_capacity: 0,
    max_pools: 0,
    open,
    close,
    create,
    destroy,
    resolve,
    count,
    list,
    clear,
    create_many,
    destroy_many,
    resolve_many,
};

#[no_mangle]
pub extern "C" fn hnd_plugin(index: usize) -> Option<&'static Impl<Pool>> {
    (index == 0).then(|| &SLOTMAP)
}
