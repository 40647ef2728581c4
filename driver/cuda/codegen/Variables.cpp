//===- Variables.cpp - Variables within the limits of PTX -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CUDAPasses.h"
#include "Reachability.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace zep::cuda {
namespace {

constexpr uint64_t MaxStaticShared = 48 << 10, MaxPrivateBytes = 512 << 10;

/// Returns \p C with each 3-vector as a 4-vector, which has the same size and
/// alignment.
Constant *padVectors(Constant *C) {
  Type *T = C->getType();
  if (auto *Vector = dyn_cast<FixedVectorType>(T);
      Vector && Vector->getNumElements() == 3)
    return ConstantVector::get({C->getAggregateElement(0U),
                                C->getAggregateElement(1U),
                                C->getAggregateElement(2U),
                                Constant::getNullValue(T->getScalarType())});
  if (!isa<ConstantStruct, ConstantArray>(C))
    return C;
  SmallVector<Constant *> Members;
  for (Value *Member : C->operand_values())
    Members.push_back(padVectors(cast<Constant>(Member)));
  if (equal(Members, C->operand_values()))
    return C;
  // The elements of an array may now differ in type, so it becomes a struct.
  return ConstantStruct::getAnon(Members, T->isStructTy() &&
                                              cast<StructType>(T)->isPacked());
}

} // namespace

void padInitializers(Module &M) {
  for (GlobalVariable &Variable : M.globals())
    if (Variable.hasInitializer())
      Variable.replaceInitializer(padVectors(Variable.getInitializer()));
}

GlobalVariable *getDynamicShared(Module &M) {
  constexpr StringLiteral Name = "zep_dynamic_shared";
  Type *Bytes = ArrayType::get(Type::getInt8Ty(M.getContext()), 0);
  return M.getOrInsertGlobal(Name, Bytes, [&] {
    auto *Start = new GlobalVariable(
        M, Bytes, false, GlobalValue::ExternalLinkage, nullptr, Name, nullptr,
        GlobalValue::NotThreadLocal, compiler::LocalSpace);
    Start->setAlignment(Align(LocalAlignment));
    return Start;
  });
}

void placeLocalVariables(Module &M) {
  auto Entries =
      to_vector(make_pointer_range(make_filter_range(M, isPTXEntry)));
  compiler::Reachability Graph(M, /*FollowInitializers=*/true);
  std::vector<compiler::Reachability::ConstantSet> Reached;
  for (Function *Kernel : Entries)
    Reached.push_back(Graph.from(*Kernel));

  struct Local {
    GlobalVariable *Variable;
    uint64_t Size;
    Align Alignment;
    /// The indices of the kernels that reach the variable.
    SmallVector<size_t> Users;
  };
  std::vector<Local> Locals;
  std::vector<uint64_t> StaticBytes(Entries.size());
  const DataLayout &Layout = M.getDataLayout();
  for (GlobalVariable &Variable : M.globals()) {
    if (Variable.getAddressSpace() != compiler::LocalSpace ||
        Variable.isDeclaration())
      continue;
    Local &L = Locals.emplace_back(
        &Variable, Layout.getTypeAllocSize(Variable.getValueType()),
        Layout.getPreferredAlign(&Variable));
    for (auto [I, Used] : enumerate(Reached))
      if (Used.contains(&Variable)) {
        L.Users.push_back(I);
        // Count the most padding that ptxas could put before the variable.
        StaticBytes[I] += L.Size + L.Alignment.value() - 1;
      }
  }

  // A variable has the same offset in all kernels. Variables that many kernels
  // use go first, so that no kernel pays for a variable that it does not use.
  sort(Locals, [](const Local &A, const Local &B) {
    return A.Users.size() > B.Users.size();
  });
  std::vector<uint64_t> Ends(Entries.size());
  for (const Local &L : Locals) {
    if (all_of(L.Users,
               [&](size_t I) { return StaticBytes[I] <= MaxStaticShared; }))
      continue;
    uint64_t Offset = 0;
    for (size_t I : L.Users)
      Offset = std::max(Offset, alignTo(Ends[I], L.Alignment));
    for (size_t I : L.Users)
      Ends[I] = Offset + L.Size;

    GlobalVariable *Start = getDynamicShared(M);
    Start->setAlignment(std::max(Start->getAlign().valueOrOne(), L.Alignment));
    IRBuilder<> B(M.getContext());
    L.Variable->replaceAllUsesWith(B.CreatePtrAdd(Start, B.getInt64(Offset)));
    L.Variable->eraseFromParent();
  }
  for (auto [Kernel, End] : zip_equal(Entries, Ends))
    if (End)
      Kernel->addFnAttr(DynamicBytesAttribute,
                        utostr(alignTo(End, LocalAlignment)));
}

Error checkFrames(Function &F) {
  uint64_t Bytes = 0;
  for (Instruction &I : instructions(F))
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Bytes += *Slot->getAllocationSize(F.getDataLayout());
  if (Bytes < MaxPrivateBytes)
    return Error::success();
  return createStringError(F.getName() + " needs " + Twine(Bytes) +
                           " bytes of private memory; a work item on an "
                           "NVIDIA GPU has less than " +
                           Twine(MaxPrivateBytes));
}

} // namespace zep::cuda
