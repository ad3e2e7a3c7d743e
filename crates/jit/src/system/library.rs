//! Symbols of the process and of shared libraries.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

use crate::Error;

/// A shared library. It stays loaded, since code may keep its addresses for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Library(usize);

/// A library that a compiler driver links by itself, and that is opened when a name could be one of its own.
struct Implied {
    file: &'static CStr,
    prefixes: &'static [&'static str],
    opened: OnceLock<Option<Library>>,
}

static IMPLIED: [Implied; 4] = [
    Implied { file: c"libm.so.6", prefixes: &[""], opened: OnceLock::new() },
    Implied { file: c"libgcc_s.so.1", prefixes: &["_"], opened: OnceLock::new() },
    Implied { file: c"libatomic.so.1", prefixes: &["__atomic_", "atomic_"], opened: OnceLock::new() },
    Implied {
        file: c"libstdc++.so.6",
        prefixes: &["_Z", "__cxa_", "__gxx_", "__dynamic_cast", "__once_proxy"],
        opened: OnceLock::new(),
    },
];

impl Library {
    /// The program, and all that it has loaded for everyone to see.
    pub const PROCESS: Library = Library(0);

    /// With `is_global`, its symbols join those of the process.
    ///
    /// # Safety
    /// The library's constructors run.
    pub unsafe fn open(path: &OsStr, is_global: bool) -> Result<Library, Error> {
        let failure = |why: &str| Error::System(format!("cannot load a library: {why}"));
        let path = CString::new(path.as_bytes()).map_err(|_| failure("its name has a zero byte"))?;
        let scope = if is_global { libc::RTLD_GLOBAL } else { libc::RTLD_LOCAL };
        match unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | scope) } as usize {
            0 => Err(failure(&unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy())),
            handle => Ok(Library(handle)),
        }
    }

    /// `name` may end in `@VERSION`. A thread-local's address is that of the calling thread's copy.
    pub fn find(self, name: &[u8]) -> Option<usize> {
        let (name, version) = match name.iter().position(|&byte| byte == b'@') {
            Some(at) => (&name[..at], Some(&name[at + 1..])),
            // `__builtin_cpu_supports` uses these, which libgcc_s hides from all who name no version.
            None if matches!(name, b"__cpu_model" | b"__cpu_indicator_init") => (name, Some(&b"GCC_4.8.0"[..])),
            None => (name, None),
        };
        let name = CString::new(name).ok()?;
        // SAFETY: the handle is open, and the strings end in zeros.
        let address = match version.map(CString::new).transpose().ok()? {
            Some(version) => unsafe { libc::dlvsym(self.0 as _, name.as_ptr(), version.as_ptr()) },
            None => unsafe { libc::dlsym(self.0 as _, name.as_ptr()) },
        };
        if address.is_null() {
            // SAFETY: it only clears the error, which the program would take for its own.
            unsafe { libc::dlerror() };
        }
        (!address.is_null()).then_some(address as usize)
    }

    /// The process, and then each implied library that could have `name`.
    pub(crate) fn defaults(name: &[u8]) -> impl Iterator<Item = Library> {
        let likely = IMPLIED.iter().filter(|it| it.prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes())));
        // SAFETY: these are the system's own.
        let open = |file: &CStr| unsafe { Library::open(OsStr::from_bytes(file.to_bytes()), false) }.ok();
        std::iter::once(Library::PROCESS).chain(likely.filter_map(move |it| *it.opened.get_or_init(|| open(it.file))))
    }
}

/// Whether an address lies in the image of the program or of a library, as a thread-local's does not.
pub fn is_in_image(address: usize) -> bool {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: it only fills in `info`.
    unsafe { libc::dladdr(address as _, info.as_mut_ptr()) != 0 }
}
