//===- VariableArrays.cpp - Variable-length arrays, and their reductions --===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang refuses variable-length arrays for SPIR-V. The link step can place
// them, so this mend admits them.
//
// That also admits a reduction over a variable length. clang makes its private
// copies, and can combine one of them with the original. But the helpers with
// which threads exchange their copies handle one element, and are invalid IR.
// So here the threads, and then the teams, take turns to combine their copies
// with the original, and the helpers are deleted.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "DeviceCode.h"
#include "SyntaxBuilder.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

namespace offload::frontend {
namespace {

/// Whether \p Copy is a private copy, of a variable length, for a reduction.
/// No other array has a placeholder for its length.
bool isVariableCopy(const VarDecl *Copy) {
  const VariableArrayType *Array =
      Copy ? Copy->getASTContext().getAsVariableArrayType(Copy->getType())
           : nullptr;
  return Array && isa_and_present<OpaqueValueExpr>(Array->getSizeExpr());
}

/// The arrays of a variable length in \p List, which is clang's array of the
/// addresses of a reduction's private copies.
SmallVector<llvm::AllocaInst *> findVariableCopies(llvm::Value *List) {
  SmallVector<llvm::AllocaInst *> Copies;
  for (llvm::User *U : List->users()) {
    auto *Store = dyn_cast<llvm::StoreInst>(U);
    auto *Copy = dyn_cast_if_present<llvm::AllocaInst>(
        Store ? Store->getValueOperand()->stripPointerCasts() : nullptr);
    if (Copy && Copy->isArrayAllocation())
      Copies.push_back(Copy);
    else if (isa<llvm::GetElementPtrInst>(U))
      Copies.append(findVariableCopies(U));
  }
  return Copies;
}

/// Erases \p Reduce, with the helpers that it names and their common callee.
void eraseWithHelpers(llvm::CallInst &Reduce) {
  llvm::SmallSetVector<llvm::Function *, 8> Helpers;
  for (llvm::Value *Argument : Reduce.args())
    if (auto *Helper = dyn_cast<llvm::Function>(Argument->stripPointerCasts()))
      Helpers.insert(Helper);
  for (llvm::Function *Helper : llvm::to_vector(Helpers))
    for (llvm::Instruction &I : instructions(Helper))
      if (auto *Call = dyn_cast<llvm::CallInst>(&I);
          Call &&
          Call->getCalledOperand()->getName().contains("$reduction_func"))
        Helpers.insert(Call->getCalledFunction());
  Reduce.eraseFromParent();
  for (llvm::Function *Helper : Helpers)
    Helper->dropAllReferences();
  for (llvm::Function *Helper : Helpers)
    Helper->eraseFromParent();
}

/// Turns clang's `if (Reduce(...) == 1) Combine;` into
///
///   for (Turn = 0; (Result = AwaitTurn(Turn)) >= 0; ++Turn)
///     if (Result == 1) Combine;
void combineInTurns(llvm::CallInst &Reduce, StringRef AwaitTurn) {
  llvm::BasicBlock *Before = Reduce.getParent();
  llvm::BasicBlock *Head = Before->splitBasicBlock(&Reduce);
  llvm::BasicBlock *Latch = Head->getTerminator()->getSuccessor(1);
  llvm::BasicBlock *After = Latch->splitBasicBlock(Latch->begin());
  Latch->getTerminator()->eraseFromParent();

  llvm::IRBuilder<> B(&Reduce);
  llvm::PHINode *Turn = B.CreatePHI(B.getInt32Ty(), 2);
  llvm::Value *Result =
      B.CreateCall(Reduce.getModule()->getOrInsertFunction(
                       AwaitTurn, B.getInt32Ty(), B.getInt32Ty()),
                   Turn);
  Reduce.replaceAllUsesWith(Result);
  B.SetInsertPoint(Latch);
  Turn->addIncoming(B.getInt32(0), Before);
  Turn->addIncoming(B.CreateAdd(Turn, B.getInt32(1)), Latch);
  B.CreateCondBr(B.CreateIsNeg(Result), After, Head);
  eraseWithHelpers(Reduce);
}

/// Keeps \p Variable out of clang's __kmpc_alloc_shared. The link step still
/// moves it if other threads see it.
void keepOnStack(VarDecl &Variable) {
  Variable.addAttr(OMPAllocateDeclAttr::CreateImplicit(
      Variable.getASTContext(), OMPAllocateDeclAttr::OMPThreadMemAlloc, nullptr,
      nullptr));
}

/// If a region with serial code captures a variable such as `int (*A)[N]`,
/// clang gives it a new place for other threads to see, but not its value.
void keepCapturedValues(const OMPExecutableDirective &Region) {
  for (const CapturedStmt::Capture &Capture :
       Region.getCapturedStmt(llvm::omp::OMPD_target)->captures())
    if (Capture.capturesVariable() || Capture.capturesVariableByCopy())
      if (VarDecl &Variable = *Capture.getCapturedVar();
          Variable.getType()->isVariablyModifiedType() &&
          !Variable.hasAttr<OMPAllocateDeclAttr>())
        keepOnStack(Variable);
}

class VariableArrays final : public Mend {
public:
  explicit VariableArrays(CompilerInstance &Compiler) : Mend(Compiler) {
    if (isForSPIRV())
      admitVariableArrays(Compiler.getTarget());
  }

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    if (!isForSPIRV())
      return;
    Place Inside = At;
    Inside.Directives.push_back(&D);
    auto NoteUnsupported = [&](const auto *Clause) {
      for (auto [Item, Copy] : llvm::zip(Clause->varlist(), Clause->privates()))
        if (isVariableCopy(getVariable(Copy)))
          Refusals.push_back({Item->getExprLoc(), Inside,
                              "a reduction across tasks needs a constant "
                              "length; reduce in a parallel region instead"});
    };
    OpenMPDirectiveKind Kind = D.getDirectiveKind();
    if (isOpenMPTargetExecutionDirective(Kind))
      keepCapturedValues(D);
    for (auto *Clause : D.getClausesOfKind<OMPReductionClause>()) {
      if (isOpenMPTaskingDirective(Kind) ||
          Clause->getModifier() == OMPC_REDUCTION_task)
        NoteUnsupported(Clause);
      // clang gives each thread its own array for the values of all iterations.
      if (Clause->getModifier() == OMPC_REDUCTION_inscan &&
          isOpenMPWorksharingDirective(Kind) &&
          !isOpenMPParallelDirective(Kind))
        Refusals.push_back({Clause->getBeginLoc(), Inside,
                            "a scan needs the combined 'parallel for'"});
    }
    llvm::for_each(D.getClausesOfKind<OMPTaskReductionClause>(),
                   NoteUnsupported);
    llvm::for_each(D.getClausesOfKind<OMPInReductionClause>(), NoteUnsupported);
  }

  /// clang allocates a team's copies before it knows their lengths, and
  /// crashes. It does so for the first declaration of each, which here is a
  /// stand-in.
  void visitVariable(VarDecl &Variable, const Place &At) override {
    if (!isForSPIRV() || !isVariableCopy(&Variable) ||
        !isOpenMPTeamsDirective(At.Directives.back()->getDirectiveKind()))
      return;
    Variable.setPreviousDecl(
        SyntaxBuilder(Context, Variable.getLocation())
            .variable(Variable.getDeclContext(), "stand_in", Context.CharTy));
    keepOnStack(Variable);
  }

  void finish() override {
    if (Refusals.empty())
      return;
    DeviceCode Code(Context);
    for (const auto &[Where, At, Why] : Refusals)
      if (Code.contains(At))
        refuse(Where, "on a device, " + Why);
  }

  void editModule(llvm::Module &M) override {
    if (!isForSPIRV())
      return;
    mendCalls(M.getFunction("__kmpc_nvptx_parallel_reduce_nowait_v2"),
              /*ListIndex=*/2, "__omp_await_thread_turn");
    mendCalls(M.getFunction("__kmpc_nvptx_teams_reduce_nowait_v2"),
              /*ListIndex=*/4, "__omp_await_team_turn");
  }

private:
  static void mendCalls(llvm::Function *Reduce, unsigned ListIndex,
                        StringRef AwaitTurn) {
    if (!Reduce)
      return;
    for (llvm::User *U : llvm::to_vector(Reduce->users())) {
      auto &Call = *cast<llvm::CallInst>(U);
      SmallVector<llvm::AllocaInst *> Copies = findVariableCopies(
          Call.getArgOperand(ListIndex)->stripPointerCasts());
      // clang computes a length in a way that is undefined if the result is 0.
      for (llvm::AllocaInst *Copy : Copies)
        if (auto *Length = dyn_cast<llvm::Instruction>(Copy->getArraySize()))
          Length->dropPoisonGeneratingFlags();
      if (!Copies.empty())
        combineInTurns(Call, AwaitTurn);
    }
  }

  /// What is to be refused if it turns out to be device code.
  SmallVector<std::tuple<SourceLocation, Place, StringRef>, 0> Refusals;
};

} // namespace

std::unique_ptr<Mend> createVariableArrays(CompilerInstance &Compiler) {
  return std::make_unique<VariableArrays>(Compiler);
}

} // namespace offload::frontend
