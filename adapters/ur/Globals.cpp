//===- Globals.cpp - A device_global in several programs ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Globals.h"

#include "SPIRVModule.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Object/ELF.h"

namespace adapter {
namespace {

/// Returns the operands of an instruction that may name a variable, none of
/// which is a literal. Few instructions matter: a device_global is a struct, so
/// its pointer is cast or indexed before any other instruction can take it.
ArrayRef<uint32_t> getPointerOperands(offload::spirv::Instruction Words) {
  using enum spv::Op;
  auto Slice = [&](size_t First, size_t Count = SIZE_MAX) {
    return Words.wordsFrom(First).take_front(Count);
  };
  spv::Op Opcode = Words.opcode();
  switch (Opcode) {
  case OpStore:
  case OpCopyMemory:
  case OpCopyMemorySized:
    return Slice(1, 2);
  case OpLoad:
  case OpAccessChain:
  case OpInBoundsAccessChain:
  case OpPtrAccessChain:
  case OpInBoundsPtrAccessChain:
  case OpBitcast:
  case OpPtrCastToGeneric:
  case OpConvertPtrToU:
  case OpCopyObject:
  case OpCompositeInsert:
  case OpAtomicFAddEXT:
  case OpAtomicFMinEXT:
  case OpAtomicFMaxEXT:
    return Slice(3, 1);
  case OpFunctionCall:
  case OpFunctionPointerCallINTEL:
  case OpPhi:
  case OpSelect:
  case OpCompositeConstruct:
  case OpConstantComposite:
  case OpSpecConstantComposite:
    return Slice(3);
  case OpSpecConstantOp:
  case OpVariable:
    return Slice(4, 1);
  case OpAtomicStore:
  case OpReturnValue:
    return Slice(1, 1);
  default:
    return Opcode >= OpAtomicLoad && Opcode <= OpAtomicXor ? Slice(3, 1)
                                                           : Slice(0, 0);
  }
}

/// Adds each variable that the host can name, and whether code uses it.
void scanModule(StringRef SPIRV, llvm::StringMap<bool> &Found) {
  // liboffload reports a damaged module when it loads the program.
  auto Module = llvm::expectedToOptional(offload::spirv::Module::read(SPIRV));
  if (!Module)
    return;
  llvm::DenseMap<uint64_t, bool *> IsUsed;
  for (offload::spirv::Instruction One : *Module) {
    if (std::optional<StringRef> Name = One.getHostName()) {
      IsUsed[One[1]] = &Found[*Name];
    } else if (!IsUsed.empty()) {
      for (uint32_t Operand : getPointerOperands(One))
        if (bool *Used = IsUsed.lookup(Operand))
          *Used = true;
    }
  }
}

/// A native binary keeps its SPIR-V in sections of this type.
void scanInput(StringRef Code, llvm::StringMap<bool> &Found) {
  if (!Code.starts_with(llvm::ELF::ElfMagic))
    return scanModule(Code, Found);
  auto File = llvm::expectedToOptional(llvm::object::ELF64LEFile::create(Code));
  auto Sections =
      File ? llvm::expectedToOptional(File->sections()) : std::nullopt;
  if (Sections)
    for (const auto &Section : *Sections)
      if (Section.sh_type == offload::spirv::ELFSectionType)
        scanModule(Code.substr(Section.sh_offset, Section.sh_size), Found);
}

} // namespace

Expected<Variable> Variable::find(ol_program_handle_t In, const char *Name) {
  ol_symbol_handle_t Symbol = nullptr;
  Variable Found;
  if (Error Err =
          check(olGetSymbol(In, Name, OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Symbol),
                UR_RESULT_ERROR_INVALID_VALUE))
    return Err;
  if (Error Err = query(Found.Size, olGetSymbolInfo, Symbol,
                        OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE))
    return Err;
  if (Error Err = query(Found.Address, olGetSymbolInfo, Symbol,
                        OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS))
    return Err;
  return Found;
}

Error Globals::add(ol_device_handle_t On, ol_program_handle_t Program,
                   ArrayRef<StringRef> Inputs) {
  llvm::StringMap<bool> Defined;
  for (StringRef Code : Inputs)
    scanInput(Code, Defined);
  ScopedLock Lock(Mutex);
  for (const auto &[Key, IsUsed] : Defined) {
    const std::string Name = Key.str();
    Definitions &All = Known[{On, Name}];
    (IsUsed ? All.Used : All.Unused).push_back(Program);
    if (!IsUsed || !All.StandIn)
      continue;
    Expected<Variable> From =
        Variable::find(std::exchange(All.StandIn, nullptr), Name.c_str());
    if (!From)
      return From.takeError();
    Expected<Variable> To = Variable::find(Program, Name.c_str());
    if (!To)
      return To.takeError();
    if (Error Err = check(olSyncEvent(std::exchange(All.Written, {}).get())))
      return Err;
    if (Error Err = check(olMemcpy(nullptr, To->Address, On, From->Address, On,
                                   std::min(To->Size, From->Size))))
      return Err;
  }
  return Error::success();
}

void Globals::remove(ol_program_handle_t Program) {
  ScopedLock Lock(Mutex);
  for (auto &[Key, All] : Known) {
    llvm::erase(All.Used, Program);
    llvm::erase(All.Unused, Program);
    if (All.StandIn == Program)
      All.StandIn = nullptr;
  }
}

Error Globals::transfer(ol_queue_handle_t OffloadQueue, ol_device_handle_t On,
                        ol_program_handle_t Program, const char *Name,
                        bool Writes, llvm::function_ref<Error(Variable)> Copy) {
  auto CopyIn = [&](ol_program_handle_t Meant) {
    Expected<Variable> Found = Variable::find(Meant, Name);
    return Found ? Copy(*Found) : Found.takeError();
  };
  ScopedLock Lock(Mutex);
  auto Entry = Known.find({On, Name});
  if (Entry == Known.end() ||
      !llvm::is_contained(Entry->second.Unused, Program))
    return CopyIn(Program);

  Definitions &All = Entry->second;
  if (All.Used.size() > 1 && !Writes)
    return makeError(UR_RESULT_ERROR_INVALID_OPERATION,
                     "the device_global '" + Twine(Name) + "' has " +
                         Twine(All.Used.size()) +
                         " instances, as its kernels were built that often");
  for (ol_program_handle_t User : All.Used)
    if (Error Err = CopyIn(User))
      return Err;
  if (!All.Used.empty())
    return Error::success();

  // Earlier writes may be on other sub-queues, and Written must cover them too.
  if (ol_event_handle_t Earlier = All.Written.get(); Earlier && Writes)
    if (Error Err = check(olWaitEvents(OffloadQueue, &Earlier, 1)))
      return Err;
  if (Error Err = CopyIn(Program); Err || !Writes)
    return Err;
  if (Error Err = check(create(All.Written, olCreateEvent, OffloadQueue)))
    return Err;
  All.StandIn = Program;
  return Error::success();
}

} // namespace adapter
