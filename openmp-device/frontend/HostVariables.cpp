//===- HostVariables.cpp - The host's globals under shared memory ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Under `requires unified_shared_memory`, device code may use any global of the
// host. clang reaches a `declare target` variable through a pointer that the
// runtime sets, but leaves any other undefined. This mend gives those the same
// kind of pointer.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "DeviceCode.h"
#include "Sources.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/Frontend/OpenMP/OMPIRBuilder.h"
#include "llvm/IR/ReplaceConstant.h"

namespace offload::frontend {
namespace {

/// Collects the globals that code names, and that are not `declare target`.
struct HostVariableFinder final : DynamicRecursiveASTVisitor {
  HostVariableFinder() { ShouldVisitImplicitCode = true; }

  bool VisitDeclRefExpr(DeclRefExpr *E) override {
    // A region gets a captured variable as an argument.
    if (!E->refersToEnclosingVariableOrCapture() && !E->isNonOdrUse())
      add(E->getDecl());
    return true;
  }
  bool VisitMemberExpr(MemberExpr *E) override {
    if (!E->isNonOdrUse())
      add(E->getMemberDecl());
    return true;
  }

  void add(ValueDecl *Named) {
    auto *Variable = dyn_cast<VarDecl>(Named);
    if (!Variable || !Variable->isFileVarDecl() || Variable->isTemplated() ||
        Variable->getTLSKind() ||
        OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Variable))
      return;
    // The device's C library has its own `stderr` and the like.
    if (Variable->hasDefinition() ||
        !Variable->getASTContext().getSourceManager().isInSystemHeader(
            Variable->getLocation()))
      Found.insert(Variable->getCanonicalDecl());
  }

  llvm::SetVector<const VarDecl *> Found;
};

class HostVariables final : public Mend {
public:
  using Mend::Mend;

  void finish() override {
    if (OnDevice || !requiresSharedMemory(Context))
      return;
    HostVariableFinder Finder;
    DeviceCode Code(Context);
    for (Stmt *Body : Code.Bodies)
      Finder.TraverseStmt(Body);
    for (const VarDecl *Variable : Finder.Found)
      Symbols.push_back(mangle(Compiler, *Variable).str());
  }

  void editModule(llvm::Module &M) override {
    if (OnDevice)
      for (const HostNote &Note : getHostNotes(Compiler, Topic))
        usePointer(M, M.getNamedGlobal(Note.Key), Note.Value);
    for (const std::string &Symbol : Symbols)
      if (llvm::GlobalVariable *Variable = M.getNamedGlobal(Symbol))
        addEntry(M, *Variable);
  }

private:
  static constexpr llvm::StringLiteral Topic = "host-variables";

  static llvm::GlobalVariable *definePointer(llvm::Module &M, StringRef Name,
                                             llvm::Constant *Value) {
    return new llvm::GlobalVariable(M, Value->getType(), false,
                                    llvm::GlobalValue::WeakAnyLinkage, Value,
                                    Name);
  }

  /// Has the runtime copy the host's pointer to \p Variable to the device.
  void addEntry(llvm::Module &M, llvm::GlobalVariable &Variable) {
    std::string Name = Variable.getName().str();
    if (Variable.hasLocalLinkage())
      Name += "_" + llvm::utohexstr(getUnitHash(Compiler), true);
    Name += "_decl_tgt_ref_ptr";
    llvm::offloading::emitOffloadingEntry(
        M, llvm::object::OFK_OpenMP, definePointer(M, Name, &Variable), Name,
        M.getDataLayout().getPointerSize(),
        llvm::OffloadEntriesInfoManager::OMPTargetGlobalVarEntryLink, 0);
    addHostNote(M, Topic, Variable.getName(), Name);
  }

  /// Makes device code reach \p Variable through the pointer \p Name.
  /// \p Variable is null if no device code uses it after all.
  static void usePointer(llvm::Module &M, llvm::GlobalVariable *Variable,
                         StringRef Name) {
    llvm::IRBuilder<> B(M.getContext());
    llvm::GlobalVariable *Pointer =
        definePointer(M, Name, llvm::Constant::getNullValue(B.getPtrTy()));
    if (!Variable || !Variable->isDeclaration())
      return;
    llvm::convertUsersOfConstantsToInstructions(Variable);
    llvm::DenseMap<llvm::Function *, llvm::Value *> Addresses;
    for (llvm::Use &U : llvm::make_early_inc_range(Variable->uses()))
      if (auto *User = dyn_cast<llvm::Instruction>(U.getUser())) {
        llvm::Value *&Address = Addresses[User->getFunction()];
        B.SetInsertPointPastAllocas(User->getFunction());
        if (!Address)
          Address = B.CreateLoad(B.getPtrTy(), Pointer);
        U.set(Address);
      }
  }

  /// In the host's pass, the variables that device code uses.
  std::vector<std::string> Symbols;
};

} // namespace

std::unique_ptr<Mend> createHostVariables(CompilerInstance &Compiler) {
  return std::make_unique<HostVariables>(Compiler);
}

} // namespace offload::frontend
