//===- Places.cpp - Files and lines for the messages about device code ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The link step refuses code that clang has accepted, and must say where that
// code stands. This mend has clang track lines even without -g, and leaves the
// marks of SourcePlaces.h.
//
// clang also writes out invalid IR, for which the link could only say "Invalid
// record". This mend refuses the function that has it.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"
#include "SourcePlaces.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Path.h"

namespace offload::frontend {
namespace {

std::string getPlace(const llvm::DIScope &Scope, unsigned Line,
                     const llvm::DICompileUnit &Unit) {
  SmallString<128> Path;
  if (Scope.getDirectory() != Unit.getDirectory() &&
      llvm::sys::path::is_relative(Scope.getFilename()))
    Path = Scope.getDirectory();
  llvm::sys::path::append(Path, Scope.getFilename());
  return (Path + ":" + Twine(Line)).str();
}

/// Whether \p V is undefined in this file, or of a type that a device may lack.
bool mayBeMissing(const llvm::Value *V) {
  llvm::Type *T = V->getType()->getScalarType();
  if (T->isBFloatTy() || T->getPrimitiveSizeInBits() > 64 ||
      isa<llvm::InlineAsm>(V))
    return true;
  auto *Symbol = dyn_cast_if_present<llvm::GlobalValue>(
      isa<llvm::Constant>(V) ? V->stripInBoundsConstantOffsets() : nullptr);
  return Symbol && Symbol->isDeclaration();
}

void markPlaces(llvm::Function &F) {
  llvm::DISubprogram *Source = F.getSubprogram();
  if (!Source || !Source->getUnit())
    return;
  const llvm::DICompileUnit &Unit = *Source->getUnit();
  if (Source->getLine())
    F.addFnAttr(ompabi::PlaceMark, getPlace(*Source, Source->getLine(), Unit));
  auto Text = [&](StringRef S) {
    return llvm::MDString::get(F.getContext(), S);
  };
  for (llvm::Instruction &I : instructions(F))
    if (llvm::DILocation *At = I.getDebugLoc();
        At && At->getLine() && !I.isLifetimeStartOrEnd() &&
        (mayBeMissing(&I) || llvm::any_of(I.operand_values(), mayBeMissing)))
      I.setMetadata(llvm::LLVMContext::MD_annotation,
                    llvm::MDNode::get(
                        F.getContext(),
                        {Text(ompabi::PlaceMark),
                         Text(getPlace(*At->getScope(), At->getLine(), Unit)),
                         Text(F.getName())}));
}

/// clang passes the runtime each directive's place, in an `ident_t`. The device
/// runtime reads none, and they would only enlarge the image.
void dropIdents(llvm::Module &M) {
  auto *Ident =
      llvm::StructType::getTypeByName(M.getContext(), "struct.ident_t");
  for (llvm::GlobalVariable &Variable : llvm::make_early_inc_range(M.globals()))
    if (Variable.getValueType() == Ident && Variable.hasPrivateLinkage() &&
        !Variable.hasName()) {
      Variable.replaceAllUsesWith(
          llvm::Constant::getNullValue(Variable.getType()));
      Variable.eraseFromParent();
    }
}

void dropDebugInfo(llvm::Module &M) {
  llvm::StripDebugInfo(M);
  // While the module has this flag, each reader of its bitcode verifies it.
  llvm::NamedMDNode *Flags = M.getOrInsertModuleFlagsMetadata();
  auto All = llvm::to_vector(Flags->operands());
  Flags->clearOperands();
  for (llvm::MDNode *Flag : All)
    if (!Flag->getOperand(1).equalsStr("Debug Info Version"))
      Flags->addOperand(Flag);
}

bool survivesAsBitcode(const llvm::Module &M) {
  SmallString<0> Bitcode;
  llvm::raw_svector_ostream Stream(Bitcode);
  llvm::WriteBitcodeToFile(M, Stream);
  llvm::LLVMContext Fresh;
  return !llvm::errorToBool(
      llvm::parseBitcodeFile({Bitcode, ""}, Fresh).takeError());
}

class Places final : public Mend {
public:
  explicit Places(CompilerInstance &Compiler) : Mend(Compiler) {
    CodeGenOptions &Options = Compiler.getCodeGenOpts();
    if (!isForSPIRV() ||
        Options.getDebugInfo() != llvm::codegenoptions::NoDebugInfo)
      return;
    Options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    // The places must not depend on the folder of the build.
    Options.DebugCompilationDir = ".";
  }

  void editModule(llvm::Module &M) override {
    if (!isForSPIRV())
      return;
    for (llvm::Function &F : M)
      markPlaces(F);
    dropIdents(M);
    dropDebugInfo(M);
    // Invalid IR that can be read does no harm if the program never uses it.
    for (llvm::Function &F : M) {
      std::string Fault;
      llvm::raw_string_ostream Stream(Fault);
      if (F.isDeclaration() || !llvm::verifyFunction(F, &Stream))
        continue;
      if (!survivesAsBitcode(M))
        refuseInvalid(F, StringRef(Fault).split('\n').first);
      return;
    }
  }

private:
  void refuseInvalid(const llvm::Function &F, StringRef Fault) const {
    // A helper that clang has made stands where the code that names it does.
    const llvm::Function *Known = &F;
    llvm::SmallPtrSet<const llvm::Function *, 4> Seen;
    while (!Known->hasFnAttribute(ompabi::PlaceMark) && !Known->use_empty() &&
           isa<llvm::Instruction>(Known->user_back()) &&
           Seen.insert(Known).second)
      Known = cast<llvm::Instruction>(Known->user_back())->getFunction();
    StringRef At = Known->getFnAttribute(ompabi::PlaceMark).getValueAsString();
    refuse({},
           (At.empty() ? StringRef(F.getParent()->getSourceFileName()) : At) +
               ": clang has generated invalid device code for '" +
               llvm::demangle(Known->getName()) + "' (" + Fault +
               "); this is a fault of clang, so write that code "
               "in another way");
  }
};

} // namespace

std::unique_ptr<Mend> createPlaces(CompilerInstance &Compiler) {
  return std::make_unique<Places>(Compiler);
}

} // namespace offload::frontend
