//===- ModuleRequest.cpp - What a module descriptor asks for --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleRequest.h"

#include "Arguments.h"

using namespace llvm;
using namespace zep;

/// Adds one input of a descriptor, which is SPIR-V or a native binary, to
/// \p All.
static Error addInput(ModuleRequest &All, const backend::Device &Hardware,
                      ze_module_format_t Format, const uint8_t *Bytes,
                      size_t Size, const char *Options,
                      const ze_module_constants_t *Constants) {
  if (Error Err = Required(Bytes).check())
    return Err;
  if (!Size)
    return makeError(ZE_RESULT_ERROR_INVALID_SIZE, "the module is empty");
  if (Size > uint64_t(2) << 30)
    return makeError(ZE_RESULT_ERROR_INVALID_SIZE,
                     "the module has " + Twine(Size) +
                         " bytes; the limit is 2 GiB");
  if (Format == ZE_MODULE_FORMAT_NATIVE) {
    auto Binary = NativeBinary::read({Bytes, Size}, Hardware);
    if (!Binary)
      return Binary.takeError();
    bool IsFirst = All.Parts.empty();
    for (const ModuleInput &Input : Binary->Inputs)
      All.Parts.push_back({Input});
    All.Prebuilt = IsFirst ? std::move(*Binary) : NativeBinary();
    return Error::success();
  }
  ModuleRequest::Part New{{{Bytes, Bytes + Size}, Options ? Options : ""}};
  for (uint32_t I = 0; Constants && I < Constants->numConstants; ++I) {
    if (!Constants->pConstantIds || !Constants->pConstantValues ||
        !Constants->pConstantValues[I])
      return makeError(ZE_RESULT_ERROR_INVALID_NULL_POINTER,
                       "a specialization constant has no id or no value");
    New.Constants.push_back(
        {Constants->pConstantIds[I], Constants->pConstantValues[I]});
  }
  All.Parts.push_back(std::move(New));
  return Error::success();
}

static Error addInputs(ModuleRequest &All, const backend::Device &Hardware,
                       const ze_module_desc_t &Desc) {
  if (Desc.format > ZE_MODULE_FORMAT_NATIVE)
    return makeError(ZE_RESULT_ERROR_INVALID_ENUMERATION, "unknown format");
  auto *Program = findExtension<ze_module_program_exp_desc_t>(
      Desc.pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
  if (!Program)
    return addInput(All, Hardware, Desc.format, Desc.pInputModule,
                    Desc.inputSize, Desc.pBuildFlags, Desc.pConstants);
  if (!Program->count || !Program->inputSizes || !Program->pInputModules)
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the program has no modules");
  for (uint32_t I = 0; I < Program->count; ++I)
    if (Error Err = addInput(
            All, Hardware, Desc.format, Program->pInputModules[I],
            Program->inputSizes[I],
            Program->pBuildFlags ? Program->pBuildFlags[I] : Desc.pBuildFlags,
            Program->pConstants ? Program->pConstants[I] : nullptr))
      return Err;
  return Error::success();
}

Expected<ModuleRequest> ModuleRequest::read(const ze_module_desc_t &Desc,
                                            const backend::Device &Hardware) {
  ModuleRequest All;
  if (Error Err = addInputs(All, Hardware, Desc))
    return Err;
  return All;
}
