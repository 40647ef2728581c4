//===- Linking.cpp - Joins the objects and the device runtime -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Linking.h"
#include "DeviceRuntime.h"
#include "ProgramPasses.h"
#include "SPIRVForms.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Operator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <cerrno>
#include <cstring>

using namespace llvm;

namespace offload::link {
namespace {

/// Collects the errors of LLVM's linker. Its warnings are dropped, because the
/// runtime's data layout always differs from the program's.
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

/// Tells the user what to do if \p M could not be read from \p File.
Expected<std::unique_ptr<Module>>
explainFailure(MemoryBufferRef File, Expected<std::unique_ptr<Module>> M) {
  if (M)
    return M;
  std::string Cause = toString(M.takeError());
  StringRef Path = File.getBufferIdentifier();
  if (!isBitcode(File.getBuffer().bytes_begin(), File.getBuffer().bytes_end()))
    return createStringError("'" + Path +
                             "' is not LLVM bitcode; compile its "
                             "source with level-zero.cfg or offload-cc");
  return createStringError("cannot read the device code in '" + Path + "' (" +
                           Cause +
                           "); compile its source again with this release's "
                           "level-zero.cfg or offload-cc");
}

/// The library \p Name of the installation that this program belongs to.
std::string findInstalled(StringRef Name) {
  std::string Self = sys::fs::getMainExecutable(nullptr, nullptr);
  StringRef Folder = sys::path::parent_path(Self);
  // offload-opt is in bin/, and the link step in libexec/level-zero/.
  StringRef Prefix = sys::path::filename(Folder) == "bin" ? "/.." : "/../..";
  return (Folder + Prefix + "/lib/" + Name).str();
}

/// Lets later passes tell the code of \p Runtime from the program's.
void markRuntime(Module &Runtime) {
  for (GlobalVariable &Variable : Runtime.globals())
    if (!Variable.isDeclaration())
      Variable.addAttribute(RuntimeMark);
  for (Function &F : Runtime)
    if (!F.isDeclaration())
      F.addFnAttr(RuntimeMark);
}

/// Marks the atomic and volatile accesses of the functions that markRuntime has
/// marked, whose code must have been read by now.
void markAccesses(Module &M) {
  MDNode *Mark = MDNode::get(M.getContext(), {});
  for (Function &F : M)
    if (F.hasFnAttribute(RuntimeMark))
      for (Instruction &I : instructions(F))
        if (I.isAtomic() || I.isVolatile())
          I.setMetadata(RuntimeMark, Mark);
}

/// Gives the device's strerror the host's texts, if the program calls it.
void defineErrorTexts(Module &M) {
  GlobalVariable *Table = M.getNamedGlobal("__omp_error_texts");
  if (!Table)
    return;
  std::string Texts;
  // EHWPOISON is the last of Linux's errors.
  for (int Number = 0; Number <= EHWPOISON; ++Number)
    Texts.append(std::strerror(Number)).push_back('\0');
  Table->replaceInitializer(
      ConstantDataArray::getString(M.getContext(), Texts));
  Table->setLinkage(GlobalValue::InternalLinkage);
  Table->addAttribute(RuntimeMark);
}

} // namespace

void markObject(Module &Object) {
  LLVMContext &Context = Object.getContext();
  Object.getOrInsertNamedMetadata("llvm.commandline")
      ->addOperand(MDNode::get(Context, MDString::get(Context, ObjectMark)));
}

Expected<std::unique_ptr<Module>> readBitcode(LLVMContext &Context,
                                              MemoryBufferRef File) {
  return explainFailure(File, parseBitcodeFile(File, Context));
}

Expected<std::unique_ptr<Module>> readSymbols(LLVMContext &Context,
                                              MemoryBufferRef File) {
  return explainFailure(File, getLazyBitcodeModule(File, Context));
}

Error linkInto(Module &Program, std::unique_ptr<Module> Part, const Twine &Name,
               unsigned Flags) {
  LLVMContext &Context = Program.getContext();
  std::unique_ptr<DiagnosticHandler> Previous = Context.getDiagnosticHandler();
  auto Collector = std::make_unique<ErrorCollector>();
  const std::string &Errors = Collector->Text;
  Context.setDiagnosticHandler(std::move(Collector));
  Error Err = Linker::linkModules(Program, std::move(Part), Flags)
                  ? createStringError("in " + Name + ": " + Errors)
                  : Error::success();
  Context.setDiagnosticHandler(std::move(Previous));
  return Err;
}

/// Drops debug information, and the `optnone` and `noinline` that clang puts on
/// all functions at -O0. No debugger reads our SPIR-V, and the later passes
/// need optimised code. An optimised object keeps the user's own `noinline`.
void prepareObject(Module &Object) {
  StripDebugInfo(Object);
  if (none_of(Object, [](const Function &F) { return F.hasOptNone(); }))
    return;
  for (Function &F : Object) {
    F.removeFnAttr(Attribute::OptimizeNone);
    F.removeFnAttr(Attribute::NoInline);
  }
}

/// Looks at every operation, because a pragma can overrule -ffast-math. Must
/// run before the runtime is linked, which is not compiled with that flag.
void markFastMath(Module &M) {
  SmallVector<Instruction *> Operations = collect<Instruction>(M);
  erase_if(Operations, [](Instruction *I) {
    return !isa<FPMathOperator>(I) ||
           !isa<BinaryOperator, FCmpInst, CallInst>(I);
  });
  if (!Operations.empty() &&
      all_of(Operations, [](Instruction *I) { return I->isFast(); }))
    M.getOrInsertNamedMetadata(FastMathMetadata);
}

/// Links the runtime at \p Path, or the installed one if that is empty. The
/// program's own definitions replace the runtime's.
Error linkRuntime(Module &M, StringRef Path) {
  std::string Name =
      Path.empty() ? findInstalled("libomptarget-spirv.bc") : Path.str();
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Name);
  if (!File)
    return createFileError(Name, File.getError());
  Expected<std::unique_ptr<Module>> Runtime =
      readBitcode(M.getContext(), **File);
  if (!Runtime)
    return Runtime.takeError();
  // The exception is the inline `new` of clang's headers (_Zn...), which
  // returns null when the heap is full. The runtime's reports the failure.
  for (Function &F : **Runtime)
    if (Function *Own = M.getFunction(F.getName());
        Own && !Own->isDeclarationForLinker() && !Own->hasLocalLinkage() &&
        !F.hasLocalLinkage() &&
        !(Own->hasLinkOnceLinkage() && F.getName().starts_with("_Zn"))) {
      F.deleteBody();
      F.setComdat(nullptr);
    }
  markRuntime(**Runtime);
  markAccesses(**Runtime);
  return linkInto(M, std::move(*Runtime), "the device runtime");
}

Expected<std::unique_ptr<Module>> openInstalled(LLVMContext &Context,
                                                StringRef Name) {
  std::string Path = findInstalled(Name);
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  Expected<std::unique_ptr<Module>> Library =
      getOwningLazyBitcodeModule(std::move(*File), Context);
  if (!Library)
    return createFileError(Path, Library.takeError());
  return Library;
}

/// Defines the undefined symbols that the device's library has.
Error linkLibrary(Module &M) {
  Expected<std::unique_ptr<Module>> Library =
      openInstalled(M.getContext(), "libc-spirv.bc");
  if (!Library)
    return Library.takeError();
  // Some of libstdc++'s functions that throw are inline, and would end the
  // kernel without saying why. The library's replace them.
  for (Function &F : **Library)
    if (Function *Own = M.getFunction(F.getName());
        Own && Own->hasLinkOnceLinkage() && !F.isDeclaration() &&
        F.getName().contains("__throw_")) {
      Own->deleteBody();
      Own->setComdat(nullptr);
    }
  // LLVM's linker goes by names alone. It would bind a variable that the device
  // lacks, such as the program's `y1` or `index`, to the function of that name.
  for (Function &F : **Library)
    if (!F.isDeclaration() && M.getNamedGlobal(F.getName()))
      F.setLinkage(GlobalValue::InternalLinkage);
  markRuntime(**Library);
  if (Error Err = linkInto(M, std::move(*Library), "the device's library",
                           Linker::LinkOnlyNeeded))
    return Err;
  markAccesses(M);
  defineErrorTexts(M);
  return Error::success();
}

} // namespace offload::link
