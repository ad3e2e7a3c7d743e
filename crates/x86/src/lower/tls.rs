//! Thread-local variables, in the four models of the ELF ABI.

use limpid_dag::{Dag, NodeFlags, NodeId, Op, Site, TlsModel, Val, Vt};
use limpid_mc::{Preserved, RegSet};
use smallvec::smallvec;

use super::nodes;
use crate::isa::reg;

/// The `data` of a `TLS_CALLEE` that calls through a descriptor.
const DESCRIPTOR: u64 = 4;

fn through_descriptor(dag: &mut Dag, global: u32) -> Val {
    let callee = dag.intern(nodes::TLS_CALLEE, &[Vt::PTR], &[], DESCRIPTOR, global, NodeFlags::empty()).value();
    // The ABI has the vector registers preserved too, but glibc before 2.40 may change them.
    let site = Site {
        outputs: smallvec![reg::RAX],
        preserved: Preserved::whole(RegSet::range(reg::RCX, reg::R15)),
        ..Site::default()
    };
    let offset = dag.site_node(Op::CALL, &[Vt::PTR, Vt::CHAIN], &[Val::ENTRY, callee], site).value();
    let thread = dag.node(Op::THREAD_POINTER, Vt::PTR, &[]);
    dag.binary(Op::ADD, thread, offset)
}

pub fn address(dag: &mut Dag, node: NodeId, uses_descriptors: bool) -> Val {
    let model = dag[node].tls_model();
    let data = dag[node].data & 3;
    let global = dag[node].aux;
    let about_global = |dag: &mut Dag, op| dag.intern(op, &[Vt::PTR], &[], data, global, NodeFlags::empty()).value();
    let base = if matches!(model, TlsModel::GeneralDynamic | TlsModel::LocalDynamic) {
        if uses_descriptors {
            return through_descriptor(dag, global);
        }
        let callee = about_global(dag, nodes::TLS_CALLEE);
        let preserved = Preserved::whole(crate::abi::CALLEE_SAVED);
        let site = Site { outputs: smallvec![reg::RAX], preserved, ..Site::default() };
        dag.site_node(Op::CALL, &[Vt::PTR, Vt::CHAIN], &[Val::ENTRY, callee], site).value()
    } else {
        dag.node(Op::THREAD_POINTER, Vt::PTR, &[])
    };
    let offset = match model {
        TlsModel::GeneralDynamic => return base,
        TlsModel::InitialExec => about_global(dag, nodes::TLS_GOT_OFFSET),
        TlsModel::LocalDynamic | TlsModel::LocalExec => about_global(dag, nodes::TLS_OFFSET),
    };
    dag.binary(Op::ADD, base, offset)
}
