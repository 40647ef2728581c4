//===- Translate.cpp - The library's entry point --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Modules.h"
#include "Options.h"
#include "Reader.h"
#include "Symbols.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace zep::compiler {
namespace {

/// For a module without the device library, which has uses of its own. Merely
/// to move a double, or to widen a float for printf, is no use.
void markUsesOfDouble(Module &M) {
  auto IsDouble = [](const Value *V) {
    return V->getType()->getScalarType()->isDoubleTy();
  };
  for (Function &F : M)
    if (any_of(instructions(F), [&](const Instruction &I) {
          return !isa<LoadInst, StoreInst, FPExtInst>(I) &&
                 (IsDouble(&I) || any_of(I.operand_values(), IsDouble));
        }))
      F.addFnAttr(FP64Attribute);
}

Expected<std::unique_ptr<Program>> translate(std::span<const uint8_t> SPIRV,
                                             const BuildOptions &Options,
                                             LLVMContext &Context) {
  Expected<SPIRVBinary> Binary = SPIRVBinary::parse(SPIRV);
  if (!Binary)
    return Binary.takeError();
  Module M("program", Context);
  M.setDataLayout(NeutralDataLayout);
  Reader Source(M, Options);
  if (Error E = Source.read(*Binary))
    return E;
  if (Source.usesFP64())
    markUsesOfDouble(M);
  if (Error E = linkDeviceLibrary(M))
    return E;
  return makeProgram(M, {.Options = Options, .UsesFP64 = Source.usesFP64()});
}

std::unique_ptr<Program>
build(std::string &Log,
      function_ref<Expected<std::unique_ptr<Program>>(LLVMContext &)> Make) {
  std::unique_ptr<Program> Result;
  if (!runGuarded(Log,
                  [&](LLVMContext &C) { return Make(C).moveInto(Result); }))
    return nullptr;
  return Result;
}

class LLVMCompiler final : public Compiler {
  std::unique_ptr<Program> translate(std::span<const uint8_t> SPIRV,
                                     std::string_view Text,
                                     std::string &Log) override {
    return build(
        Log, [&](LLVMContext &C) -> Expected<std::unique_ptr<Program>> {
          Expected<BuildOptions> Options = parseBuildOptions(Text, Log);
          if (!Options)
            return Options.takeError();
          return compiler::translate(SPIRV, *Options, C);
        });
  }

  std::unique_ptr<Program> merge(std::span<const Program *const> Parts,
                                 std::string &Log) override {
    return build(Log,
                 [&](LLVMContext &C) { return compiler::merge(Parts, C); });
  }

  std::unique_ptr<Program> resolve(const Program &Importer,
                                   std::span<const Program *const> Exporters,
                                   std::string &Log) override {
    return build(Log, [&](LLVMContext &C) {
      return compiler::resolve(Importer, Exporters, C);
    });
  }
};

} // namespace
} // namespace zep::compiler

zep::compiler::Compiler *zepGetCompiler() {
  static zep::compiler::LLVMCompiler Instance;
  return &Instance;
}
