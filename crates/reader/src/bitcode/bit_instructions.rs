//! Compiles a hot loop twice, and picks the copy that uses x86's bit-manipulation instructions where they are quick.
//!
//! They take a field of any width out of a word in two instructions, where plain x86-64 needs six, and join the chunks
//! of a number in one.

#![allow(unsafe_code)]

/// Leave to use the instructions, or not. Only [`with_bit_instructions`] gives it.
#[derive(Clone, Copy)]
pub struct BitInstructions(bool);

impl BitInstructions {
    pub const NONE: BitInstructions = BitInstructions(false);

    /// The bits of `word` under `mask`, packed at the bottom, if one instruction does that.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn gather(self, word: u32, mask: u32) -> Option<u32> {
        #[cfg(target_arch = "x86_64")]
        if self.0 {
            // SAFETY: leave is given only on a processor that has BMI2.
            return Some(unsafe { std::arch::x86_64::_pext_u32(word, mask) });
        }
        None
    }
}

/// Runs `work`, which gains only if it and the reads in it are `#[inline(always)]`.
#[inline(always)]
pub fn with_bit_instructions<R>(work: impl FnOnce(BitInstructions) -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        use std::is_x86_feature_detected as has;
        // AMD's `pext` was microcode until Zen 3, which also brought the last two features.
        static ARE_QUICK: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| has!("bmi1") && has!("bmi2") && (has!("ermsb") || has!("vaes")));

        #[target_feature(enable = "bmi1,bmi2")]
        fn with_bmi<R>(work: impl FnOnce(BitInstructions) -> R) -> R {
            work(BitInstructions(true))
        }
        if *ARE_QUICK {
            // SAFETY: the processor has both features.
            return unsafe { with_bmi(work) };
        }
    }
    plainly(work)
}

#[inline(never)]
fn plainly<R>(work: impl FnOnce(BitInstructions) -> R) -> R {
    work(BitInstructions::NONE)
}
