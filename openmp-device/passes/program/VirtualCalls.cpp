//===- VirtualCalls.cpp - Prepares virtual calls for the device -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceRuntime.h"
#include "ProgramPasses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace offload::link {

/// Gives each virtual call `!callees` metadata: the functions in its slot of
/// any virtual table. Marks nothing if some table lacks clang's type metadata.
void markVirtualCalls(Module &M) {
  const DataLayout &DL = M.getDataLayout();
  // An address point is a place in a table that an object can point to.
  SmallVector<std::pair<Constant *, APInt>> AddressPoints;
  for (GlobalVariable &Table : M.globals()) {
    SmallVector<MDNode *> Types;
    Table.getMetadata(LLVMContext::MD_type, Types);
    if (Types.empty() && Table.getName().starts_with("_ZTV") &&
        Table.hasInitializer())
      return;
    for (MDNode *Type : Types)
      if (auto *Name = dyn_cast<MDString>(Type->getOperand(1));
          Table.hasInitializer() &&
          (!Name || !Name->getString().ends_with(".virtual")))
        AddressPoints.emplace_back(
            Table.getInitializer(),
            mdconst::extract<ConstantInt>(Type->getOperand(0))->getValue());
  }

  for (CallBase *Call : collect<CallBase>(M)) {
    auto *Slot = dyn_cast<LoadInst>(Call->getCalledOperand());
    APInt Offset(64, 0);
    // The front-end plugin marks the loads from virtual tables.
    if (!Slot || !Slot->hasMetadata(LLVMContext::MD_invariant_load) ||
        !isa<LoadInst>(
            Slot->getPointerOperand()
                ->stripAndAccumulateInBoundsConstantOffsets(DL, Offset)))
      continue;
    SetVector<Function *> Callees;
    for (auto &[Table, Start] : AddressPoints)
      if (Constant *Entry = ConstantFoldLoadFromConst(Table, Slot->getType(),
                                                      Start + Offset, DL))
        if (auto *F = dyn_cast<Function>(Entry->stripPointerCastsAndAliases()))
          Callees.insert(F);
    Call->setMetadata(
        LLVMContext::MD_callees,
        MDBuilder(M.getContext()).createCallees(Callees.getArrayRef()));
  }
}

// An object that the host made points to the host's virtual table. In a program
// that maps such objects, each load of a table pointer is followed by a lookup.
// The front-end plugin marks the loads, and defines a variable `__omp_vtable.*`
// for each mapped class.
void translateTablePointers(Module &M) {
  if (none_of(M.globals(), [](const GlobalVariable &Variable) {
        return Variable.getName().starts_with("__omp_vtable.");
      }))
    return;
  for (LoadInst *Load : collect<LoadInst>(M)) {
    if (!Load->hasMetadata("offload.table_pointer"))
      continue;
    IRBuilder<> B(Load->getNextNode());
    CallInst *Own = callRuntime(B, "__omp_translate_table_pointer", Load);
    Load->replaceUsesWithIf(Own, [&](Use &U) { return U.getUser() != Own; });
  }
}

} // namespace offload::link
