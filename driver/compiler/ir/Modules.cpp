//===- Modules.cpp - Loads programs and libraries as LLVM modules ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Modules.h"

#include "Symbols.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace zep::compiler {

Expected<std::unique_ptr<Module>> parseProgram(const Program &P,
                                               LLVMContext &Context) {
  return parseBitcodeFile(MemoryBufferRef(P.Bitcode, "program"), Context);
}

Expected<std::unique_ptr<Module>> loadModule(const Program &P,
                                             LLVMContext &Context,
                                             const TargetMachine &Target) {
  if (!P.Info.Imports.empty())
    return createStringError("the module imports '" +
                             join(P.Info.Imports, "', '") + "'");
  std::unique_ptr<Module> M;
  if (Error E = parseProgram(P, Context).moveInto(M))
    return E;
  M->setTargetTriple(Target.getTargetTriple());
  M->setDataLayout(Target.createDataLayout());
  return M;
}

Error linkLibrary(Module &M, MemoryBufferRef Bitcode) {
  auto Library = getLazyBitcodeModule(Bitcode, M.getContext());
  if (!Library)
    return Library.takeError();
  (*Library)->setTargetTriple(M.getTargetTriple());
  (*Library)->setDataLayout(M.getDataLayout());
  if (Error E = (*Library)->materializeMetadata())
    return E;
  for (NamedMDNode &Node : make_early_inc_range((*Library)->named_metadata()))
    Node.eraseFromParent();
  auto Internalize = [](Module &Linked, const StringSet<> &Names) {
    for (StringRef Name : Names.keys())
      if (GlobalValue *Global = Linked.getNamedValue(Name))
        Global->setLinkage(GlobalValue::InternalLinkage);
  };
  if (Linker::linkModules(M, std::move(*Library), Linker::LinkOnlyNeeded,
                          Internalize))
    return createStringError("cannot link " + Bitcode.getBufferIdentifier());
  // The library was compiled for some target, which need not be ours.
  for (Function &F : M)
    for (StringRef Key :
         {"target-cpu", "target-features", "frame-pointer", "no-builtins"})
      F.removeFnAttr(Key);
  return Error::success();
}

StringRef getMathName(const Function &F) {
  StringRef Name = F.getName();
  return Name.consume_front(MathPrefix) ? Name.rsplit('_').first : "";
}

} // namespace zep::compiler
