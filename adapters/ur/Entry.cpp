//===- Entry.cpp - The tables that the loader asks for --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The UR loader asks an adapter for one table of functions for each class of
// the API. The SYCL compiler's package has no header that declares the tables,
// so we derive them from its list of functions, which is in the tables' order.
// urClassName belongs to the table Class, and urClassNameExp to ClassExp.
//
//===----------------------------------------------------------------------===//

#include "Entry.h"

#include <cstdio>
#include <mutex>
#include <pthread.h>

#define UR_TABLES(X)                                                           \
  X(Adapter)                                                                   \
  X(Platform)                                                                  \
  X(Context)                                                                   \
  X(Event)                                                                     \
  X(Program)                                                                   \
  X(ProgramExp)                                                                \
  X(Kernel)                                                                    \
  X(Queue)                                                                     \
  X(Sampler)                                                                   \
  X(Mem)                                                                       \
  X(PhysicalMem)                                                               \
  X(Enqueue)                                                                   \
  X(EnqueueExp)                                                                \
  X(USM)                                                                       \
  X(USMExp)                                                                    \
  X(BindlessImagesExp)                                                         \
  X(CommandBufferExp)                                                          \
  X(MemoryExportExp)                                                           \
  X(UsmP2PExp)                                                                 \
  X(VirtualMem)                                                                \
  X(Device)

namespace adapter {
namespace {

constexpr size_t NumFunctions = size_t(Function::Count);

ur_result_t refuse(Function Which) noexcept {
  return report(getName(Which), UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                "the offload adapter does not have this function");
}

/// Stands in for a function that the adapter lacks. It reads no argument, so it
/// fits every slot.
template <Function Which> ur_result_t refuse() noexcept {
  return refuse(Which);
}

// NOLINTBEGIN(bugprone-reserved-identifier)
constexpr llvm::StringLiteral FunctionNames[] = {
#define _UR_API(Name) #Name,
#include <ur_api_funcs.def>
#undef _UR_API
    "an unlisted function"};

constinit ur_result_t (*EntryPoints[])() = {
#define _UR_API(Name) refuse<Function::Name>,
#include <ur_api_funcs.def>
#undef _UR_API
    refuse<Function::Count>};
// NOLINTEND(bugprone-reserved-identifier)

/// The loader's tables have one slot that its list of functions leaves out.
/// That slot comes just before this function.
constexpr auto AfterUnlisted = size_t(Function::urEnqueueNativeCommandExp);

size_t getSlot(size_t Index) { return Index + (Index >= AfterUnlisted); }

ur_result_t getTable(StringRef Table, ur_api_version_t Version,
                     void **Out) noexcept {
  if (!Out)
    return UR_RESULT_ERROR_INVALID_NULL_POINTER;
  static std::once_flag Filled;
  std::call_once(Filled, [] {
    for (size_t I = 0; I < NumFunctions; ++I)
      DispatchTable[getSlot(I)] = (void *)EntryPoints[I];
    DispatchTable[AfterUnlisted] = (void *)EntryPoints[NumFunctions];
  });

  bool IsExperimental = Table.consume_back("Exp");
  auto Belongs = [&](StringRef Name) {
    return Name.drop_front(2).starts_with(Table) &&
           Name.ends_with("Exp") == IsExperimental;
  };
  const auto *First = llvm::find_if(FunctionNames, Belongs);
  const auto *End = std::find_if_not(First, std::end(FunctionNames), Belongs);
  size_t Slot = getSlot(First - FunctionNames);

  // The tables are members of one struct in the loader, which asks for the
  // first table first. Releases with different tables report the same version,
  // so only the offsets of the tables reveal a mismatch.
  static void **Start = nullptr;
  if (Slot == 0)
    Start = Out;
  if (Version != UR_API_VERSION_CURRENT || !Start || Out != Start + Slot) {
    std::fputs("The offload adapter was built for another release of the "
               "Unified Runtime loader, and offers no device.\n",
               stderr);
    return UR_RESULT_ERROR_UNSUPPORTED_VERSION;
  }
  std::copy(DispatchTable + Slot,
            DispatchTable + getSlot(End - FunctionNames - 1) + 1, Out);
  return UR_RESULT_SUCCESS;
}

} // namespace

void *DispatchTable[NumFunctions + 1];

StringRef getName(Function Which) { return FunctionNames[size_t(Which)]; }

entry::Binding::Binding(Function Which, void *Call) {
  EntryPoints[size_t(Which)] = reinterpret_cast<ur_result_t (*)()>(Call);
}

void refuseForkedChildren() {
  [[maybe_unused]] static const int Registered =
      pthread_atfork(nullptr, nullptr, [] { entry::IsForkedChild = true; });
}

/// The child's exit handlers release their objects. That must succeed, but take
/// no lock, which a thread of the parent may have held.
ur_result_t entry::answerInForkedChild(Function Which) noexcept {
  using enum Function;
  if (llvm::is_contained({urAdapterRelease, urContextRelease, urDeviceRelease,
                          urEventRelease, urKernelRelease, urMemRelease,
                          urProgramRelease, urQueueRelease, urSamplerRelease,
                          urUSMFree, urUSMPoolRelease, urUSMReleaseExp},
                         Which))
    return UR_RESULT_SUCCESS;
  return report(getName(Which), UR_RESULT_ERROR_UNINITIALIZED,
                "drivers do not work in a child that was forked after they "
                "started; fork before platforms are listed, or exec");
}

ur_result_t entry::reportError(Function Which, Error Err) {
  return report(getName(Which), std::move(Err));
}

ur_result_t entry::reportException(Function Which) noexcept {
  try {
    throw;
  } catch (const std::bad_alloc &) {
    return report(getName(Which), UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                  "out of memory");
  } catch (const std::exception &Thrown) {
    return report(getName(Which), UR_RESULT_ERROR_UNKNOWN, Thrown.what());
  } catch (...) {
    return report(getName(Which), UR_RESULT_ERROR_UNKNOWN,
                  "a callback threw an exception");
  }
}

[[gnu::always_inline]] Error Reply::bytes(const void *Data, size_t Size) const {
  if (Out && Room < Size)
    return makeError(UR_RESULT_ERROR_INVALID_SIZE,
                     "the answer has " + Twine(Size) +
                         " bytes, but there is room for " + Twine(Room));
  if (Out && Size)
    std::memcpy(Out, Data, Size);
  if (SizeOut)
    *SizeOut = Size;
  return Error::success();
}

Error Reply::text(const Twine &Text) const {
  std::string Whole = Text.str();
  return bytes(Whole.c_str(), Whole.size() + 1);
}

} // namespace adapter

#define UR_GETTER(Table)                                                       \
  extern "C" ur_result_t urGet##Table##ProcAddrTable(ur_api_version_t Version, \
                                                     void **Out) {             \
    return adapter::getTable(#Table, Version, Out);                            \
  }
UR_TABLES(UR_GETTER)
