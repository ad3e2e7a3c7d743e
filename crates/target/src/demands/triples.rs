//! The parts of a triple after its architecture. A part means the longest name that it starts with.

use super::Table;
use super::Verdict::{Honoured, Ignored, Refused};

/// An unknown one, such as `none`, gets the plain ELF ABI.
pub const SYSTEMS: Table = Table {
    kind: "operating system",
    rows: &[
        (
            Honoured,
            "dragonfly, freebsd, fuchsia, haiku, hermit, hurd, kfreebsd, linux, liteos, managarm, netbsd, openbsd, \
             rtems, serenity, solaris",
        ),
        (Refused("Apple's systems, which use Mach-O"), "bridgeos, darwin, driverkit, ios, macos, tvos, watchos, xros"),
        (Refused("Windows or UEFI, which use COFF"), "cygwin, mingw, msys, uefi, win32, windows"),
        (Refused("PlayStation, which has an ABI of its own"), "lv2, ps4, ps5"),
        (
            Refused("another architecture"),
            "aix, amdhsa, amdpal, cheriotrtos, cuda, elfiamcu, emscripten, mesa3d, nvcl, shadermodel, vulkan, wasi, \
             wasip1, wasip2, wasip3, zos",
        ),
    ],
};

/// An unknown one is as none.
pub const ENVIRONMENTS: Table = Table {
    kind: "environment",
    rows: &[
        (Honoured, "android, gnu, llvm, mlibc, musl, ohos"),
        (
            Ignored("it names a variant of another architecture's ABI"),
            "eabi, eabihf, gnuabi64, gnuabin32, gnueabi, gnueabihf, gnueabihft64, gnueabit64, gnuf32, gnuf64, gnusf, \
             gnut64, muslabi64, muslabin32, musleabi, musleabihf, muslf32, muslsf, muslwali",
        ),
        (Refused("an ABI with 16-bit code or 32-bit pointers"), "code16, gnu_ilp32, gnux32, muslx32"),
        (Refused("Windows or Apple's systems"), "coreclr, cygnus, itanium, macabi, msvc, simulator"),
        (Refused("pointer authentication"), "pauthtest"),
        (
            Refused("another architecture"),
            "amplification, anyhit, callable, closesthit, compute, domain, geometry, hull, intersection, library, \
             mesh, miss, mtia, opencl, pixel, raygeneration, rootsignature, vertex",
        ),
    ],
};

/// These may end a triple.
pub const OBJECT_FORMATS: Table = Table {
    kind: "object format",
    rows: &[
        (Honoured, "elf"),
        (Refused("another object format"), "coff, dxcontainer, goff, macho, spirv, wasm, xcoff"),
    ],
};
