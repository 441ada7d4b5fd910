//! The parts of <handlebench/impl.h> that the adapter uses, as Rust sees them.

use std::ffi::c_void;

pub const ABI: u32 = 1;
pub const NO_SLOT: u32 = u32::MAX;

pub const CHECKS_DESTROY: u32 = 1 << 1;
pub const ZERO_IS_EMPTY: u32 = 1 << 3;
pub const CLEAR_KILLS: u32 = 1 << 4;
pub const REUSES_SLOTS: u32 = 1 << 7;

#[repr(C)]
pub enum Status {
    Ok = 0,
    Full = 1,
    NotAlive = 3,
}

#[repr(C)]
pub struct Handle {
    pub lo: u64,
    pub hi: u64,
}

#[repr(C)]
pub struct Config {
    pub allocator: [*mut c_void; 2],
    pub capacity: u32,
    pub owner: u32,
    pub generation_limit: u64,
}

/// For 8-byte handles. A reference or a box is a plain pointer to C.
#[repr(C)]
pub struct Impl<Pool> {
    pub abi: u32,
    pub name: *const u8,
    pub summary: *const u8,
    pub handle_bytes: u32,
    pub promises: u32,
    pub stale_horizon: u64,
    pub max_lifetimes: u64,
    pub spare_slots: u32,
    pub max_slots: u32,
    pub only_capacity: u32,
    pub max_pools: u32,
    pub open: unsafe extern "C" fn(&Config, *mut Box<Pool>) -> Status,
    pub close: extern "C" fn(Box<Pool>),
    pub create: unsafe extern "C" fn(&mut Pool, *mut Handle) -> Status,
    pub destroy: extern "C" fn(&mut Pool, Handle) -> Status,
    pub resolve: extern "C" fn(&Pool, Handle) -> u32,
    pub count: extern "C" fn(&Pool) -> usize,
    pub list: unsafe extern "C" fn(&Pool, *mut u64, usize) -> usize,
    pub clear: extern "C" fn(&mut Pool),
    pub create_many: unsafe extern "C" fn(&mut Pool, *mut u64, usize) -> usize,
    pub destroy_many: unsafe extern "C" fn(&mut Pool, *const u64, usize) -> usize,
    pub resolve_many: unsafe extern "C" fn(&Pool, *const u64, *mut u32, usize),
}

// Its only pointers are to constant text.
unsafe impl<Pool> Sync for Impl<Pool> {}
