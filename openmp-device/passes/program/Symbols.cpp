//===- Symbols.cpp - Links the objects, and judges their symbols ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Lowering.h"
#include "Steps.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

#include <map>

using namespace llvm;

namespace offload::link {
namespace {

/// level-zero.cfg records this as the command line of each device object.
constexpr StringLiteral Mark = "level-zero.cfg/2";

/// Collects the errors of LLVM's linker.
struct ErrorCollector final : DiagnosticHandler {
  std::string Text;

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    raw_string_ostream Stream(Text);
    DiagnosticPrinterRawOStream Printer(Stream);
    if (Info.getSeverity() == DS_Error)
      Info.print(Printer);
    return true;
  }
};

Expected<std::unique_ptr<Module>> load(LLVMContext &Context, StringRef Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  if (!isBitcode((*File)->getBuffer().bytes_begin(),
                 (*File)->getBuffer().bytes_end()))
    return createStringError("'" + Path +
                             "' is not LLVM bitcode; compile its "
                             "source with level-zero.cfg or offload-cc");
  Expected<std::unique_ptr<Module>> M = parseBitcodeFile(**File, Context);
  if (!M)
    return createStringError("cannot read the device code in '" + Path + "' (" +
                             toString(M.takeError()) +
                             "); compile its source again with this release's "
                             "level-zero.cfg or offload-cc");
  StripDebugInfo(**M);
  return M;
}

Error append(Module &Program, std::unique_ptr<Module> Part, const Twine &Name) {
  auto Collector = std::make_unique<ErrorCollector>();
  const std::string &Errors = Collector->Text;
  Program.getContext().setDiagnosticHandler(std::move(Collector));
  if (Linker::linkModules(Program, std::move(Part)))
    return createStringError("in " + Name + ": " + Errors);
  return Error::success();
}

/// At -O0 clang forbids optimising the user's functions, and inlining any.
/// There is no debugger to spare, and SPIR-V is written from optimised code.
void allowOptimisation(Module &Object) {
  if (none_of(Object, [](const Function &F) { return F.hasOptNone(); }))
    return;
  for (Function &F : Object) {
    F.removeFnAttr(Attribute::OptimizeNone);
    F.removeFnAttr(Attribute::NoInline);
  }
}

bool hasMark(const Module &M, StringRef Wanted) {
  NamedMDNode *Lines = M.getNamedMetadata("llvm.commandline");
  return Lines && all_of(Lines->operands(), [&](const MDNode *Line) {
           return Line->getOperand(0).equalsStr(Wanted);
         });
}

/// The variables in clang's table of offload entries, with their flags.
StringMap<uint64_t> getVariableEntries(const Module &M) {
  constexpr uint64_t VariableEntry = 1;
  StringMap<uint64_t> Entries;
  if (NamedMDNode *Table = M.getNamedMetadata("omp_offload.info"))
    for (const MDNode *Row : Table->operands()) {
      auto Number = [&](unsigned Column) {
        return mdconst::extract<ConstantInt>(Row->getOperand(Column))
            ->getZExtValue();
      };
      if (Number(0) == VariableEntry)
        Entries[cast<MDString>(Row->getOperand(1))->getString()] = Number(2);
    }
  return Entries;
}

/// The functions of a table, by priority and then in the order of linking.
SmallVector<Constant *> takeTable(Module &M, StringRef Name) {
  GlobalVariable *Table = M.getNamedGlobal(Name);
  if (!Table)
    return {};
  std::multimap<uint64_t, Constant *> Sorted;
  for (Value *Row : Table->getInitializer()->operand_values())
    Sorted.emplace(
        cast<ConstantInt>(cast<User>(Row)->getOperand(0))->getZExtValue(),
        cast<Constant>(Row)->getAggregateElement(1));
  Table->eraseFromParent();
  return to_vector(make_second_range(Sorted));
}

void addKernel(Module &M, StringRef Name, ArrayRef<Constant *> Callees) {
  if (Callees.empty())
    return;
  IRBuilder<> B(M.getContext());
  FunctionType *Type = FunctionType::get(B.getVoidTy(), false);
  Function *Kernel =
      Function::Create(Type, GlobalValue::ExternalLinkage, Name, M);
  Kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  Kernel->setConvergent();
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Kernel));
  for (Constant *Callee : Callees)
    B.CreateCall(Type, Callee);
  B.CreateRetVoid();
}

bool refersToItself(const GlobalVariable &Variable) {
  SetVector<const Value *> Reached(from_range, Variable.operand_values());
  for (size_t I = 0; I < Reached.size(); ++I)
    if (!isa<Function>(Reached[I]))
      Reached.insert_range(cast<User>(Reached[I])->operand_values());
  return Reached.contains(&Variable);
}

/// SPIR-V cannot name a variable before it is defined, so a constructor sets
/// one variable of each circle.
SmallVector<Constant *> breakCircles(Module &M) {
  SmallVector<Constant *> Constructors;
  IRBuilder<> B(M.getContext());
  for (GlobalVariable &Variable : M.globals()) {
    if (!refersToItself(Variable))
      continue;
    Function *Constructor =
        Function::Create(FunctionType::get(B.getVoidTy(), false),
                         GlobalValue::InternalLinkage, "", M);
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Constructor));
    B.CreateAlignedStore(Variable.getInitializer(), &Variable,
                         Variable.getAlign());
    B.CreateRetVoid();
    Variable.setInitializer(Constant::getNullValue(Variable.getValueType()));
    Variable.setConstant(false);
    Constructors.push_back(Constructor);
  }
  return Constructors;
}

const GlobalValue *findReferrer(const Value &V) {
  for (const User *U : V.users()) {
    if (auto *I = dyn_cast<Instruction>(U))
      return I->getFunction();
    if (auto *Global = dyn_cast<GlobalValue>(U))
      return Global;
    if (const GlobalValue *Global = findReferrer(*U))
      return Global;
  }
  return nullptr;
}

} // namespace

std::string describe(const GlobalValue &Symbol) {
  SmallVector<StringRef> Parts;
  if (Regex("^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l([0-9]+)")
          .match(Symbol.getName(), &Parts))
    return ("the target region at line " + Parts[2] + " of '" +
            demangle(Parts[1]) + "'")
        .str();
  return "'" + demangle(Symbol.getName()) + "'";
}

Expected<std::unique_ptr<Module>> linkObjects(LLVMContext &Context,
                                              ArrayRef<std::string> Objects) {
  auto Program = std::make_unique<Module>("", Context);
  for (const std::string &Path : Objects) {
    Expected<std::unique_ptr<Module>> Object = load(Context, Path);
    if (!Object)
      return Object.takeError();
    std::string Source = (*Object)->getSourceFileName();
    if (hasMark(**Object, "level-zero.cfg/1"))
      return createStringError("'" + Source +
                               "' was compiled with an earlier release of "
                               "level-zero.cfg; compile it again");
    if (!hasMark(**Object, Mark))
      return createStringError(
          "'" + Source +
          "' was compiled without level-zero.cfg, so clang may "
          "have deleted live device code; compile it again with that file as "
          "--config, or with offload-cc");
    allowOptimisation(**Object);
    if (Error Err = append(*Program, std::move(*Object), "'" + Source + "'"))
      return Err;
  }
  return Program;
}

Error linkRuntime(Module &Program, StringRef Path) {
  Expected<std::unique_ptr<Module>> Runtime = load(Program.getContext(), Path);
  if (!Runtime)
    return Runtime.takeError();
  // clang's headers define a `new` that returns null when the heap is full.
  for (Function &F : **Runtime)
    if (Function *Own = Program.getFunction(F.getName());
        Own && !Own->isDeclarationForLinker() && !Own->hasLocalLinkage() &&
        !F.hasLocalLinkage() &&
        !(Own->hasLinkOnceLinkage() && F.getName().starts_with("_Zn"))) {
      F.deleteBody();
      F.setComdat(nullptr);
    }
  omplower::markRuntime(**Runtime);
  return append(Program, std::move(*Runtime), "the device runtime");
}

bool hasIndirectFunctions(const Module &M) {
  constexpr uint64_t IndirectFlag = 8;
  return any_of(getVariableEntries(M),
                [](const auto &Entry) { return Entry.second & IndirectFlag; });
}

// The host launches these once it has set up the heap, which is too late for
// the kernels that the plugin runs as it loads an image.
void addConstructorKernels(Module &M) {
  SmallVector<Constant *> Constructors = breakCircles(M);
  append_range(Constructors, takeTable(M, "llvm.global_ctors"));
  addKernel(M, "__omp_rtl_construct", Constructors);
  addKernel(M, "__omp_rtl_destruct",
            to_vector(reverse(takeTable(M, "llvm.global_dtors"))));
}

void internalize(Module &M) {
  for (const char *List : {"llvm.used", "llvm.compiler.used"})
    if (GlobalVariable *Used = M.getNamedGlobal(List))
      Used->eraseFromParent();
  StringMap<uint64_t> Entries = getVariableEntries(M);
  for (GlobalObject &Symbol : M.global_objects()) {
    Symbol.removeDeadConstantUsers();
    if (Symbol.hasExternalWeakLinkage())
      Symbol.replaceAllUsesWith(Constant::getNullValue(Symbol.getType()));
    if (Symbol.isDeclaration() || Symbol.hasLocalLinkage())
      continue;
    auto *F = dyn_cast<Function>(&Symbol);
    StringRef Name = Symbol.getName();
    bool IsExported =
        F ? isKernel(*F) || Name == LookupName || Name == BadCallName
          : Symbol.getAddressSpace() != LocalSpace &&
                (Entries.contains(Name) || Name.starts_with("__omp_rtl_") ||
                 Name.ends_with("_kernel_environment") ||
                 (!Symbol.isDiscardableIfUnused() &&
                  !Symbol.hasHiddenVisibility() && !Symbol.hasCommonLinkage() &&
                  !Name.starts_with("_ZT") &&
                  !Name.ends_with("_dynamic_environment")));
    Symbol.setLinkage(IsExported ? GlobalValue::ExternalLinkage
                                 : GlobalValue::InternalLinkage);
  }
}

StringMap<std::string> findReferrers(const Module &M) {
  StringMap<std::string> Referrers;
  for (const GlobalObject &Symbol : M.global_objects())
    if (Symbol.isDeclaration() && !Symbol.getName().starts_with("llvm."))
      if (const GlobalValue *Referrer = findReferrer(Symbol))
        Referrers[Symbol.getName()] = describe(*Referrer);
  return Referrers;
}

Error checkDefined(const Module &M, const StringMap<std::string> &Referrers) {
  Error All = Error::success();
  for (const GlobalObject &Symbol : M.global_objects()) {
    auto *F = dyn_cast<Function>(&Symbol);
    const GlobalValue *Referrer = findReferrer(Symbol);
    if (!Symbol.isDeclaration() || !Referrer ||
        (F && (F->isIntrinsic() || !getInstructionName(*F).empty() ||
               F->getName().starts_with("__omp_rt_"))))
      continue;
    std::string First = Referrers.lookup(Symbol.getName());
    All = joinErrors(
        std::move(All),
        createStringError("undefined device symbol " + describe(Symbol) +
                          ", used by " +
                          (First.empty() ? describe(*Referrer) : First) +
                          "; define it under 'declare target' in an object or "
                          "a static library of this link"));
  }
  return All;
}

} // namespace offload::link
