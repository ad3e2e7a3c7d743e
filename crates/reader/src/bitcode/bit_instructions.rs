//! Compiles a hot loop twice, and picks the copy that uses x86's bit-manipulation instructions where they exist.
//!
//! They take a field of any width out of a word in two instructions, where plain x86-64 needs six.

#![allow(unsafe_code)]

/// Runs `work`, which gains only if it and the reads in it are `#[inline(always)]`.
#[inline(always)]
pub fn with_bit_instructions<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if std::is_x86_feature_detected!("bmi1") && std::is_x86_feature_detected!("bmi2") {
        #[target_feature(enable = "bmi1,bmi2")]
        fn with_bmi<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has both features.
        return unsafe { with_bmi(work) };
    }
    plainly(work)
}

#[inline(never)]
fn plainly<R>(work: impl FnOnce() -> R) -> R {
    work()
}
