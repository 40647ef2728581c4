//===- Hooks.cpp - Keeps the runtime's hooks while passes need them -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Callers.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "SPIRVForms.h"

using namespace llvm;

namespace offload::link {

/// As globaldce, but keeps the hooks, of which later passes add calls.
void removeUnusedCode(Module &M) { removeUnusedFunctions(M, isHook); }

/// Has the optimiser inline every hook, so that a kernel's traits become
/// constants in it. The late hooks are exported, to survive the optimiser.
void prepareHooks(Module &M) {
  if (Function *Sync = M.getFunction("__omp_rt_sync"))
    for (CallInst *Barrier : callsIn(*Sync, BarrierName))
      Barrier->setMetadata(OptionalMetadata, MDNode::get(M.getContext(), {}));
  for (Function &F : M) {
    if (F.isDeclaration() || !isHook(F))
      continue;
    F.removeFnAttr(Attribute::NoInline);
    F.addFnAttr(Attribute::AlwaysInline);
    if (isLateHook(F))
      F.setLinkage(GlobalValue::ExternalLinkage);
  }
}

/// Removes the unused parts of the runtime, once no pass adds calls any more.
void removeHooks(Module &M) {
  for (CallInst *Reuse : callsOf(M, "__omp_rt_reuse"))
    Reuse->eraseFromParent();
  for (Function &Hook : make_filter_range(M, isLateHook))
    Hook.setLinkage(GlobalValue::InternalLinkage);
  removeUnusedFunctions(M, [](Function &) { return false; });

  // The host allocates a heap, an output buffer and so on for each of these
  // variables that it finds in the image.
  for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
    Variable.removeDeadConstantUsers();
    if (Variable.getName().starts_with("__omp_rtl_") && Variable.use_empty())
      Variable.eraseFromParent();
  }
}

} // namespace offload::link
