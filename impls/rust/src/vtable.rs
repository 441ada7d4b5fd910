//! `hnd_impl`, and the C calls behind it. All of the binding's unsafe code is here.
//!
//! The harness keeps the contract: its pointers are valid, and calls overlap only as declared. So
//! a call that takes `&mut P` is alone, because only `shared`, which takes `&P`, lets writers overlap.

use crate::{
    overlap, Clear, Config, Count, CreateAt, Error, List, Maintain, Pool, Rollback, Shared,
};
use std::ffi::c_void;

const ABI: u32 = 2;
const OK: Status = 0;
const NO_SLOT: u32 = u32::MAX;

type Status = u32;

/// `hnd_handle`.
#[repr(C)]
pub struct Wide {
    lo: u64,
    hi: u64,
}

/// A handle as the batch calls' arrays hold it.
///
/// # Safety
/// The type has 2, 4, 8 or 16 bytes, is aligned to at most 8, and any bits are a value of it.
pub unsafe trait Bits: Copy {
    fn widen(self) -> Wide;
    fn narrow(wide: Wide) -> Self;
}

macro_rules! integer_bits {
    ($($integer:ty),*) => {$(
        unsafe impl Bits for $integer {
            #[inline]
            fn widen(self) -> Wide {
                Wide { lo: self.into(), hi: 0 }
            }
            #[inline]
            fn narrow(wide: Wide) -> Self {
                wide.lo as Self
            }
        }
    )*};
}
integer_bits!(u16, u32, u64);

unsafe impl Bits for [u64; 2] {
    #[inline]
    fn widen(self) -> Wide {
        let [lo, hi] = self;
        Wide { lo, hi }
    }
    #[inline]
    fn narrow(wide: Wide) -> Self {
        [wide.lo, wide.hi]
    }
}

/// A panic must not unwind into C. Its one line becomes the finding's message.
pub fn abort_on_panic() {
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("Rust {}", panic.to_string().replace('\n', " "));
        std::process::abort();
    }));
}

#[repr(C)]
pub struct Vtable<P: Pool> {
    abi: u32,
    name: *const u8,
    summary: *const u8,
    handle_bytes: u32,
    promises: u32,
    stale_horizon: u64,
    max_lifetimes: u64,
    spare_slots: u32,
    max_slots: u32,
    only_capacity: u32,
    max_pools: u32,
    open: unsafe extern "C" fn(&Config, *mut *mut P) -> Status,
    close: unsafe extern "C" fn(*mut P),
    create: unsafe extern "C" fn(*mut P, *mut Wide) -> Status,
    destroy: unsafe extern "C" fn(*mut P, Wide) -> Status,
    resolve: extern "C" fn(&P, Wide) -> u32,
    count: Option<extern "C" fn(&P) -> usize>,
    list: Option<unsafe extern "C" fn(&P, *mut P::Handle, usize) -> usize>,
    clear: Option<unsafe extern "C" fn(*mut P)>,
    create_many: unsafe extern "C" fn(*mut P, *mut P::Handle, usize) -> usize,
    destroy_many: unsafe extern "C" fn(*mut P, *const P::Handle, usize) -> usize,
    resolve_many: unsafe extern "C" fn(&P, *const P::Handle, *mut u32, usize),
    min_capacity: u32,
    create_horizon: u64,
    overlaps: u32,
    cached_slots: u32,
    snapshot: Option<unsafe extern "C" fn(&P, *const c_void, *mut *mut c_void) -> Status>,
    restore: Option<unsafe extern "C" fn(*mut P, *const c_void) -> Status>,
    discard: Option<unsafe extern "C" fn(*mut c_void)>,
    create_at: Option<unsafe extern "C" fn(*mut P, Wide) -> Status>,
    maintain: Option<unsafe extern "C" fn(*mut P, u32)>,
}

// Its only pointers to data are to constant text.
unsafe impl<P: Pool> Sync for Vtable<P> {}

impl<P: Pool> Vtable<P> {
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        assert!(matches!(name.as_bytes(), [.., 0]) && matches!(summary.as_bytes(), [.., 0]));
        let declared = P::DECLARATION;
        Self {
            abi: ABI,
            name: name.as_ptr(),
            summary: summary.as_ptr(),
            handle_bytes: std::mem::size_of::<P::Handle>() as u32,
            promises: declared.promises,
            stale_horizon: declared.stale_horizon,
            max_lifetimes: declared.max_lifetimes,
            spare_slots: declared.spare_slots,
            max_slots: declared.max_slots,
            only_capacity: declared.only_capacity,
            max_pools: declared.max_pools,
            open: open::<P>,
            close: close::<P>,
            create: exclusive::create::<P>,
            destroy: exclusive::destroy::<P>,
            resolve: resolve::<P>,
            count: None,
            list: None,
            clear: None,
            create_many: exclusive::create_many::<P>,
            destroy_many: exclusive::destroy_many::<P>,
            resolve_many: resolve_many::<P>,
            min_capacity: declared.min_capacity,
            create_horizon: declared.create_horizon,
            overlaps: 0,
            cached_slots: 0,
            snapshot: None,
            restore: None,
            discard: None,
            create_at: None,
            maintain: None,
        }
    }
}

/// Defines the method by which `export!` adds one optional trait's members to the vtable.
macro_rules! optional {
    ($method:ident, $bound:ident, $($member:ident: $value:expr),*) => {
        impl<P: Pool + $bound> Vtable<P> {
            pub const fn $method(self) -> Self {
                Self { $($member: $value,)* ..self }
            }
        }
    };
}
optional!(count, Count, count: Some(count::<P>));
optional!(list, List, list: Some(list::<P>));
optional!(clear, Clear, clear: Some(clear::<P>));
optional!(rollback, Rollback,
    snapshot: Some(snapshot::<P>), restore: Some(restore::<P>), discard: Some(discard::<P>));
optional!(create_at, CreateAt, create_at: Some(create_at::<P>));
optional!(maintain, Maintain, maintain: Some(maintain::<P>));
optional!(shared_resolve, Sync, overlaps: overlap::RESOLVE_WITH_RESOLVE);
optional!(shared, Shared, overlaps: P::OVERLAPS, cached_slots: P::CACHED_SLOTS,
    create: shared::create::<P>, create_many: shared::create_many::<P>,
    destroy: shared::destroy::<P>, destroy_many: shared::destroy_many::<P>);

#[inline]
fn status(result: Result<(), Error>) -> Status {
    result.map_or_else(|error| error as Status, |()| OK)
}

/// Create and destroy, on `&mut P` or on `&P`.
macro_rules! writing_calls {
    ($module:ident, $bound:ident, $create:ident, $destroy:ident, $($reference:tt)+) => {
        mod $module {
            use super::*;

            pub unsafe extern "C" fn create<P: $bound>(pool: *mut P, out: *mut Wide) -> Status {
                status((*pool).$create().map(|handle| out.write(handle.widen())))
            }

            pub unsafe extern "C" fn destroy<P: $bound>(pool: *mut P, handle: Wide) -> Status {
                status((*pool).$destroy(Bits::narrow(handle)))
            }

            // The loops take a reference, which tells the compiler that no array overlaps the pool.
            pub unsafe extern "C" fn create_many<P: $bound>(
                pool: *mut P, handles: *mut P::Handle, n: usize,
            ) -> usize {
                unsafe fn run<P: $bound>(
                    pool: $($reference)+ P, handles: *mut P::Handle, n: usize,
                ) -> usize {
                    for i in 0..n {
                        match pool.$create() {
                            Ok(handle) => handles.add(i).write(handle),
                            Err(_) => return i,
                        }
                    }
                    n
                }
                run($($reference)+ *pool, handles, n)
            }

            pub unsafe extern "C" fn destroy_many<P: $bound>(
                pool: *mut P, handles: *const P::Handle, n: usize,
            ) -> usize {
                unsafe fn run<P: $bound>(
                    pool: $($reference)+ P, handles: *const P::Handle, n: usize,
                ) -> usize {
                    (0..n).filter(|&i| pool.$destroy(*handles.add(i)).is_ok()).count()
                }
                run($($reference)+ *pool, handles, n)
            }
        }
    };
}
writing_calls!(exclusive, Pool, create, destroy, &mut);
writing_calls!(shared, Shared, create_shared, destroy_shared, &);

unsafe extern "C" fn open<P: Pool>(config: &Config, out: *mut *mut P) -> Status {
    status(P::open(config).map(|pool| out.write(Box::into_raw(Box::new(pool)))))
}

unsafe extern "C" fn close<P: Pool>(pool: *mut P) {
    drop(Box::from_raw(pool));
}

extern "C" fn resolve<P: Pool>(pool: &P, handle: Wide) -> u32 {
    pool.resolve(Bits::narrow(handle)).unwrap_or(NO_SLOT)
}

unsafe extern "C" fn resolve_many<P: Pool>(
    pool: &P,
    handles: *const P::Handle,
    slots: *mut u32,
    n: usize,
) {
    for i in 0..n {
        let slot = pool.resolve(*handles.add(i));
        slots.add(i).write(slot.unwrap_or(NO_SLOT));
    }
}

extern "C" fn count<P: Count>(pool: &P) -> usize {
    pool.count()
}

/// The caller's array, which takes handles until it is full.
struct Listing<H> {
    handles: *mut H,
    room: usize,
    written: usize,
}

impl<H> Extend<H> for Listing<H> {
    fn extend<I: IntoIterator<Item = H>>(&mut self, handles: I) {
        for handle in handles.into_iter().take(self.room - self.written) {
            unsafe { self.handles.add(self.written).write(handle) };
            self.written += 1;
        }
    }
}

unsafe extern "C" fn list<P: List>(pool: &P, handles: *mut P::Handle, room: usize) -> usize {
    let mut listing = Listing {
        handles,
        room,
        written: 0,
    };
    pool.list(&mut listing);
    listing.written
}

unsafe extern "C" fn clear<P: Clear>(pool: *mut P) {
    (*pool).clear();
}

unsafe extern "C" fn snapshot<P: Rollback>(
    pool: &P,
    _allocator: *const c_void,
    out: *mut *mut c_void,
) -> Status {
    let boxed = pool.snapshot().map(Box::new);
    status(boxed.map(|snapshot| out.write(Box::into_raw(snapshot).cast())))
}

unsafe extern "C" fn restore<P: Rollback>(pool: *mut P, snapshot: *const c_void) -> Status {
    status((*pool).restore(&*snapshot.cast()))
}

unsafe extern "C" fn discard<P: Rollback>(snapshot: *mut c_void) {
    drop(Box::from_raw(snapshot.cast::<P::Snapshot>()));
}

unsafe extern "C" fn create_at<P: CreateAt>(pool: *mut P, handle: Wide) -> Status {
    status((*pool).create_at(Bits::narrow(handle)))
}

unsafe extern "C" fn maintain<P: Maintain>(pool: *mut P, choice: u32) {
    (*pool).maintain(choice);
}
