//===- InteropAPI.cpp - Level Zero handles for native libraries -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace omptarget;

namespace {

/// The values of omp_interop_property_t, negated.
enum Property {
  RuntimeId = 1,
  RuntimeName,
  VendorId,
  VendorName,
  DeviceNum,
  Platform,
  DeviceHandle,
  DeviceContext,
  TargetSync
};

/// The values of omp_interop_rc_t.
enum Status {
  NoValue = 1,
  Found = 0,
  Empty = -1,
  OutOfRange = -2,
  IsInteger = -3,
  IsPointer = -4,
  IsString = -5
};

/// The name and type of each Property, in their order.
constexpr struct {
  const char *Name;
  Status Kind;
  const char *Type;
} Properties[] = {{"fr_id", IsInteger, "omp_interop_fr_t"},
                  {"fr_name", IsString, "const char *"},
                  {"vendor", IsInteger, "int"},
                  {"vendor_name", IsString, "const char *"},
                  {"device_num", IsInteger, "int"},
                  {"platform", IsPointer, "ze_driver_handle_t"},
                  {"device", IsPointer, "ze_device_handle_t"},
                  {"device_context", IsPointer, "ze_context_handle_t"},
                  {"targetsync", IsPointer, "ze_command_list_handle_t"}};

/// Maps PCI vendor IDs to OpenMP's vendors. The first row is the default.
constexpr struct Vendor {
  uint32_t PCI;
  intptr_t Id;
  const char *Name;
} Vendors[] = {{0, 0, "unknown"},
               {0x1002, 1, "amd"},
               {0x1022, 1, "amd"},
               {0x8086, 8, "intel"},
               {0x10de, 11, "nvidia"}};

constexpr int32_t LevelZeroRuntime = 6;

enum class InteropKind : int32_t { Target, TargetSync };

struct InteropPreference {
  int32_t RuntimeId;
  uint32_t Attributes;
  int64_t OwnAttributes;
};

struct InteropContext {
  /// The object is for `dispatch`, and the runtime keeps it.
  static constexpr uint32_t Implicit = 1;

  uint32_t Version;
  uint32_t Flags;
  int32_t Thread;
};

struct InteropDependences {
  int32_t Count, NoAliasCount;
  Dependence *List, *NoAliasList;
};

/// What an omp_interop_t points to. Not thread-safe.
struct Interop {
  using Callback = void (*)(Interop *, void *Data);

  /// Waits for the commands that native code has appended to the command list,
  /// and then runs the completion callbacks.
  void synchronize() {
    if (Queue)
      require(check(olSyncQueue(Queue.get())));
    for (auto [Call, Data] : std::exchange(Callbacks, {}))
      Call(this, Data);
  }

  Error addQueue() {
    if (Error Err =
            check(offload::create(Queue, olCreateQueue, Target->Handle)))
      return Err;
    void *List = nullptr;
    if (Error Err = check(olxGetNativeQueue(Queue.get(), &List)))
      return Err;
    Values[TargetSync] = intptr_t(List);
    return Error::success();
  }

  const OffloadDevice *Target = nullptr;
  intptr_t Values[TargetSync + 1] = {};
  offload::OwnedQueue Queue;
  SmallVector<std::pair<Callback, void *>> Callbacks;
};

/// The interop objects that `dispatch` constructs have used on this thread.
thread_local std::vector<std::unique_ptr<Interop>> ImplicitObjects;

Expected<std::unique_ptr<Interop>> createInterop(Device &On, InteropKind Kind) {
  const OffloadDevice &Target = On.Target;
  olx_native_device_t Native{sizeof(Native)};
  if (Error Err = check(olxGetNativeDevice(Target.Handle, &Native)))
    return Err;
  const Vendor *Maker =
      std::ranges::find(Vendors, Target.VendorId, &Vendor::PCI);
  if (Maker == std::end(Vendors))
    Maker = Vendors;

  auto New = std::make_unique<Interop>();
  New->Values[RuntimeId] = LevelZeroRuntime;
  New->Values[RuntimeName] = intptr_t("level_zero");
  New->Values[VendorId] = Maker->Id;
  New->Values[VendorName] = intptr_t(Maker->Name);
  New->Values[DeviceNum] = On.Number;
  New->Values[Platform] = intptr_t(Native.Driver);
  New->Values[DeviceHandle] = intptr_t(Native.Device);
  New->Values[DeviceContext] = intptr_t(Native.Context);
  New->Target = &Target;
  if (Kind == InteropKind::TargetSync)
    if (Error Err = New->addQueue())
      return Err;
  return New;
}

/// Waits for the directive's dependences. The directive is not deferred, even
/// with `nowait`.
void await(const Ident *Location, const InteropContext &Context,
           const InteropDependences *After) {
  if (After && (After->Count || After->NoAliasCount))
    __kmpc_omp_wait_deps(Location, Context.Thread, After->Count, After->List,
                         After->NoAliasCount, After->NoAliasList);
}

bool isProperty(int Id) { return Id < 0 && Id >= -TargetSync; }

intptr_t getProperty(const Interop *Object, int Id, Status Kind, int *Result) {
  // For `init(target, targetsync : ...)` clang 22 passes only `target`, so the
  // queue is made when it is asked for.
  if (Object && Id == -TargetSync && !Object->Queue)
    require(const_cast<Interop *>(Object)->addQueue());
  Status Answer = Found;
  if (!Object)
    Answer = Empty;
  else if (!isProperty(Id))
    Answer = OutOfRange;
  else if (Properties[-Id - 1].Kind != Kind)
    Answer = Properties[-Id - 1].Kind;
  else if (Kind == IsPointer && !Object->Values[-Id])
    Answer = NoValue;
  if (Result)
    *Result = Answer;
  return Answer == Found ? Object->Values[-Id] : 0;
}

} // namespace

extern "C" {

/// The preferences are ignored, as Level Zero is the only foreign runtime.
Interop *__tgt_interop_get(const Ident *Location, InteropKind Kind,
                           int64_t Number, int32_t, const InteropPreference *,
                           const InteropContext *Context,
                           const InteropDependences *After) noexcept {
  await(Location, *Context, After);
  CallSite Where{"interop", Location};
  Device *On = Runtime::get().select(Number, Where);
  if (!On || !On->Target.supports(OLX_FEATURE_NATIVE_HANDLES))
    return nullptr;
  if (!(Context->Flags & InteropContext::Implicit))
    return require(createInterop(*On, Kind)).release();

  for (const std::unique_ptr<Interop> &Old : ImplicitObjects)
    if (Old->Values[DeviceNum] == On->Number &&
        bool(Old->Queue) == (Kind == InteropKind::TargetSync))
      return Old.get();
  return ImplicitObjects.emplace_back(require(createInterop(*On, Kind))).get();
}

int __tgt_interop_use60(const Ident *Location, Interop *Object,
                        const InteropContext *Context,
                        const InteropDependences *After) noexcept {
  await(Location, *Context, After);
  if (!Object)
    return Failure;
  Object->synchronize();
  return Success;
}

int __tgt_interop_release(const Ident *Location, Interop *Object,
                          const InteropContext *Context,
                          const InteropDependences *After) noexcept {
  int Result = __tgt_interop_use60(Location, Object, Context, After);
  if (none_of(ImplicitObjects, [&](auto &Own) { return Own.get() == Object; }))
    delete Object;
  return Result;
}

/// libomp calls this at barriers and at `taskwait`.
void __tgt_target_sync(const Ident *, int32_t, void *, void *) noexcept {
  for (const std::unique_ptr<Interop> &Object : ImplicitObjects)
    Object->synchronize();
}

int ompx_interop_add_completion_callback(Interop *Object,
                                         Interop::Callback Call,
                                         void *Data) noexcept {
  if (!Object)
    return Empty;
  Object->Callbacks.emplace_back(Call, Data);
  return Found;
}

// clang 22 calls the next three functions. They number the kinds from 1.

void __tgt_interop_init(const Ident *Location, int32_t Thread, Interop **Object,
                        int32_t Kind, int32_t Number, int32_t Count,
                        Dependence *List) noexcept {
  InteropContext Context{.Thread = Thread};
  InteropDependences After{.Count = Count, .List = List};
  *Object = __tgt_interop_get(Location, InteropKind(Kind - 1), Number, 0,
                              nullptr, &Context, &After);
}

void __tgt_interop_use(const Ident *Location, int32_t Thread, Interop **Object,
                       int32_t, int32_t Count, Dependence *List) noexcept {
  InteropContext Context{.Thread = Thread};
  InteropDependences After{.Count = Count, .List = List};
  __tgt_interop_use60(Location, *Object, &Context, &After);
}

void __tgt_interop_destroy(const Ident *Location, int32_t Thread,
                           Interop **Object, int32_t, int32_t Count,
                           Dependence *List) noexcept {
  InteropContext Context{.Thread = Thread};
  InteropDependences After{.Count = Count, .List = List};
  __tgt_interop_release(Location, std::exchange(*Object, nullptr), &Context,
                        &After);
}

intptr_t omp_get_interop_int(const Interop *Object, int Id,
                             int *Result) noexcept {
  return getProperty(Object, Id, IsInteger, Result);
}

void *omp_get_interop_ptr(const Interop *Object, int Id, int *Result) noexcept {
  return reinterpret_cast<void *>(getProperty(Object, Id, IsPointer, Result));
}

const char *omp_get_interop_str(const Interop *Object, int Id,
                                int *Result) noexcept {
  return reinterpret_cast<char *>(getProperty(Object, Id, IsString, Result));
}

const char *omp_get_interop_name(const Interop *, int Id) noexcept {
  return isProperty(Id) ? Properties[-Id - 1].Name : nullptr;
}

const char *omp_get_interop_type_desc(const Interop *Object, int Id) noexcept {
  return Object && isProperty(Id) ? Properties[-Id - 1].Type : nullptr;
}

} // extern "C"
