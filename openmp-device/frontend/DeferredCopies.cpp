//===- DeferredCopies.cpp - What a nowait construct must copy at once -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For `nowait`, clang copies the arrays that list a construct's items into a
// task. The items still point to the originals of firstprivate arrays and
// structs, and to descriptions of sections and iterators, which may have
// changed or gone when the task runs. This mend enlarges the task, and copies
// that data into it.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "MapHintABI.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace offload::frontend {
namespace {

/// A call of __kmpc_omp_target_task_alloc, and the arrays of its construct.
class TargetTask {
public:
  explicit TargetTask(llvm::CallBase &Allocation)
      : Allocation(Allocation), B(&Allocation),
        Types(findTypes(*cast<llvm::Function>(Allocation.getArgOperand(5)), 1)),
        Bases(findCopied(".offload_baseptrs")),
        Begins(findCopied(".offload_ptrs")),
        Sizes(findCopied(".offload_sizes")) {}

  void addCopies() {
    if (!Bases || !Begins || !Sizes)
      return;
    for (unsigned I = 0; I < Types->getNumElements(); ++I)
      if (is(I, Flags::OMP_MAP_NON_CONTIG))
        copy(I, /*BytesPerUnit=*/3 * sizeof(uint64_t));
      else if (getType(I) == omptarget::hint::IteratedItems)
        copy(I, 1);
      else if (is(I, Flags::OMP_MAP_PRIVATE) && is(I, Flags::OMP_MAP_TO))
        moveBases(I, copy(I, 1));
  }

private:
  using Flags = llvm::omp::OpenMPOffloadMappingFlags;

  Flags getType(unsigned Item) const {
    return Flags(Types->getElementAsInteger(Item));
  }
  bool is(unsigned Item, Flags Wanted) const {
    return llvm::to_underlying(getType(Item) & Wanted);
  }

  /// Finds the array of map types. The task's entry function calls a function
  /// that passes the array to the runtime.
  static llvm::ConstantDataArray *findTypes(llvm::Function &F, unsigned Depth) {
    for (llvm::Instruction &I : instructions(F))
      for (llvm::Value *Operand : I.operand_values()) {
        auto *Table = dyn_cast<llvm::GlobalVariable>(Operand);
        if (Table && Table->getName().starts_with(".offload_maptypes"))
          return dyn_cast<llvm::ConstantDataArray>(Table->getInitializer());
        if (auto *Callee = dyn_cast<llvm::Function>(Operand); Callee && Depth)
          if (llvm::ConstantDataArray *Found = findTypes(*Callee, Depth - 1))
            return Found;
      }
    return nullptr;
  }

  /// Finds the array called \p Name that clang copies into the task. The copy
  /// may be in a later block, after the constructors of firstprivate variables.
  llvm::Value *findCopied(StringRef Name) const {
    llvm::SmallSetVector<llvm::BasicBlock *, 8> Blocks;
    Blocks.insert(Allocation.getParent());
    for (size_t Next = 0; Types && Next < Blocks.size(); ++Next) {
      auto First = Next ? Blocks[Next]->begin() : Allocation.getIterator();
      for (llvm::Instruction &I : llvm::make_range(First, Blocks[Next]->end()))
        if (auto *Copy = dyn_cast<llvm::MemCpyInst>(&I))
          if (llvm::Value *From = getUnderlyingObject(Copy->getSource());
              From->getName().starts_with(Name))
            return From;
      Blocks.insert_range(successors(Blocks[Next]));
    }
    return nullptr;
  }

  llvm::Value *getSlot(llvm::Value *Array, unsigned Item) {
    return B.CreateConstGEP1_32(B.getInt64Ty(), Array, Item);
  }

  /// Points \p Item to a copy at the end of the task. Returns how far it moved.
  llvm::Value *copy(unsigned Item, unsigned BytesPerUnit) {
    assert(Item < Types->getNumElements() && "the construct has this item");
    // The runtime aligns the device's copy as the host's address is aligned.
    constexpr uint64_t Alignment = 4096, SizeArgument = 3;
    llvm::Type *Word = B.getInt64Ty();
    B.SetInsertPoint(&Allocation);
    llvm::Value *Bytes = B.CreateMul(B.CreateLoad(Word, getSlot(Sizes, Item)),
                                     B.getInt64(BytesPerUnit));
    // A type's alignment divides its size, so the size's lowest bit is enough.
    llvm::Value *Slack = B.CreateAnd(
        B.CreateAnd(B.CreateSub(Bytes, B.getInt64(1)), B.CreateNot(Bytes)),
        Alignment - 1);
    llvm::Value *Used = Allocation.getArgOperand(SizeArgument);
    Allocation.setArgOperand(SizeArgument,
                             B.CreateAdd(Used, B.CreateAdd(Bytes, Slack)));

    if (!Filling)
      Filling = Allocation.getNextNode();
    B.SetInsertPoint(Filling);
    llvm::Value *Room = B.CreatePtrAdd(&Allocation, Used);
    llvm::Value *Copy = B.CreatePtrAdd(
        Room, B.CreateAnd(B.CreateNeg(B.CreatePtrToInt(Room, Word)), Slack));
    llvm::Value *Original = B.CreateLoad(B.getPtrTy(), getSlot(Begins, Item));
    B.CreateMemCpy(Copy, {}, Original, {}, Bytes);
    B.CreateStore(Copy, getSlot(Begins, Item));
    return B.CreatePtrDiff(B.getInt8Ty(), Copy, Original);
  }

  /// Moves the base of \p Item. If the item is a lambda, also moves the bases
  /// of the items for its captures.
  void moveBases(unsigned Item, llvm::Value *Distance) {
    for (unsigned I = 0; I < Types->getNumElements(); ++I) {
      uint64_t MemberOf =
          Types->getElementAsInteger(I) >>
          llvm::countr_zero(llvm::to_underlying(Flags::OMP_MAP_MEMBER_OF));
      if (I != Item && MemberOf != Item + 1)
        continue;
      llvm::Value *Slot = getSlot(Bases, I);
      B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Slot), Distance),
                    Slot);
    }
  }

  llvm::CallBase &Allocation;
  llvm::IRBuilder<> B;
  /// Null if the construct has no items.
  llvm::ConstantDataArray *Types;
  llvm::Value *Bases, *Begins, *Sizes;
  /// The first of clang's instructions that fill the task.
  llvm::Instruction *Filling = nullptr;
};

class DeferredCopies final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    if (!OnDevice && D.hasClausesOfKind<OMPNowaitClause>() &&
        (isOpenMPTargetExecutionDirective(D.getDirectiveKind()) ||
         isOpenMPTargetDataManagementDirective(D.getDirectiveKind())))
      keepValueNames(Compiler);
  }

  void editModule(llvm::Module &M) override {
    llvm::Function *Allocate = M.getFunction("__kmpc_omp_target_task_alloc");
    if (Allocate && !OnDevice)
      for (llvm::User *Call : Allocate->users())
        TargetTask(*cast<llvm::CallBase>(Call)).addCopies();
  }
};

} // namespace

std::unique_ptr<Mend> createDeferredCopies(CompilerInstance &Compiler) {
  return std::make_unique<DeferredCopies>(Compiler);
}

} // namespace offload::frontend
