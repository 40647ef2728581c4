//===- Symbols.cpp - Names and attributes of the neutral IR ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Symbols.h"

#include "NeutralIR.h"

#include "llvm/IR/Module.h"

#include <bit>

using namespace llvm;

namespace zep::compiler {

std::string makeSymbol(StringRef Prefix, StringRef Name) {
  std::string Symbol = Prefix.str();
  for (char C : Name)
    if (isAlnum(C) || C == '_')
      Symbol += C;
    else
      Symbol += '$' + toHex(StringRef(&C, 1));
  return Symbol;
}

std::optional<std::string> parseSymbol(StringRef Prefix, StringRef Symbol) {
  if (!Symbol.consume_front(Prefix))
    return std::nullopt;
  std::string Name;
  while (!Symbol.empty()) {
    bool Escaped = Symbol.front() == '$';
    Name += Escaped ? fromHex(Symbol.substr(1, 2)) : Symbol.substr(0, 1);
    Symbol = Symbol.substr(Escaped ? 3 : 1);
  }
  return Name;
}

std::string getSourceName(const GlobalValue &Global) {
  return parseSymbol(isa<Function>(Global) ? FunctionPrefix : VariablePrefix,
                     Global.getName())
      .value_or(parseSymbol(KernelPrefix, Global.getName()).value_or(""));
}

bool isKernel(const Function &F) {
  return F.getName().starts_with(KernelPrefix) && !F.isDeclaration() &&
         !F.hasLocalLinkage();
}

bool isVisibleToDriver(const GlobalVariable &Variable) {
  return !Variable.isDeclaration() && !Variable.hasLocalLinkage() &&
         Variable.getAddressSpace() == GlobalSpace;
}

std::array<uint32_t, 3> getRequiredGroupSize(const Function &Kernel) {
  std::array<uint32_t, 3> Sizes{};
  for (auto [Size, Key] : zip_equal(Sizes, GroupSizeAttributes))
    Size = Kernel.getFnAttributeAsParsedInteger(Key);
  return Sizes;
}

ArgumentInfo describeArgument(const Argument &Parameter,
                              const DataLayout &Layout) {
  assert(Layout.getStringRepresentation() == NeutralDataLayout &&
         "arguments are laid out alike for all targets");
  if (Type *T = Parameter.getParamByValType())
    return {ArgumentKind::Value, uint32_t(Layout.getTypeAllocSize(T)),
            uint32_t(Parameter.getParamAlign().valueOrOne().value())};
  if (Parameter.hasAttribute(SamplerAttribute))
    return {ArgumentKind::Sampler, 8, 8};
  if (uint32_t Bits = 0;
      to_integer(Parameter.getParent()
                     ->getAttributes()
                     .getParamAttr(Parameter.getArgNo(), ImageAttribute)
                     .getValueAsString(),
                 Bits))
    return {ArgumentKind::Image, 8, 8, std::bit_cast<ImageInfo>(Bits)};
  Type *T = Parameter.getType();
  return {!T->isPointerTy()                        ? ArgumentKind::Value
          : Parameter.hasAttribute(LocalAttribute) ? ArgumentKind::Local
                                                   : ArgumentKind::Pointer,
          uint32_t(Layout.getTypeAllocSize(T)),
          uint32_t(Layout.getABITypeAlign(T).value())};
}

} // namespace zep::compiler
