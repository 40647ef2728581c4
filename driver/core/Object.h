//===- Object.h - What a handle points to -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_OBJECT_H
#define ZEP_CORE_OBJECT_H

#include "Error.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <array>
#include <atomic>

// Each kind of handle: its class, its word in the API, and its word in prose.
#define ZEP_OBJECT_KINDS(X)                                                    \
  X(Driver, driver, "driver")                                                  \
  X(Device, device, "device")                                                  \
  X(Context, context, "context")                                               \
  X(CommandQueue, command_queue, "command queue")                              \
  X(CommandList, command_list, "command list")                                 \
  X(Fence, fence, "fence")                                                     \
  X(EventPool, event_pool, "event pool")                                       \
  X(Event, event, "event")                                                     \
  X(Module, module, "module")                                                  \
  X(BuildLog, module_build_log, "build log")                                   \
  X(Kernel, kernel, "kernel")                                                  \
  X(Image, image, "image")                                                     \
  X(Sampler, sampler, "sampler")

namespace zep {

#define ZEP_KIND(Class, Word, Prose) Class,
enum class ObjectKind : uint32_t { ZEP_OBJECT_KINDS(ZEP_KIND) None };
#undef ZEP_KIND

const char *kindName(ObjectKind Kind);

/// How many objects of each kind have handles. Thread-safe.
class Census {
public:
  std::atomic<uint32_t> &operator[](ObjectKind Kind) {
    return Objects[size_t(Kind)];
  }

  /// As "1 event pool, 2 events", without the driver and its devices.
  std::string spell() const;

  std::atomic<uint32_t> Allocations = 0;

private:
  std::array<std::atomic<uint32_t>, size_t(ObjectKind::None)> Objects{};
};

/// What the client has yet to destroy.
inline Census LiveHandles;

template <typename T> using Ref = llvm::IntrusiveRefCntPtr<T>;

/// The client's handle holds one reference. Children and stored commands hold
/// others, so that destroying objects in the wrong order corrupts nothing.
class Object : public llvm::ThreadSafeRefCountedBase<Object> {
public:
  explicit Object(ObjectKind Kind, Object *Parent = nullptr)
      : Kind(Kind), Parent(Parent) {}
  virtual ~Object() = default;

  /// Whether this is a \p Wanted with a handle. It tells most stale and foreign
  /// handles too, though nothing can promise that for a bare pointer.
  bool is(ObjectKind Wanted) const { return Mark == Live && Kind == Wanted; }
  ObjectKind kind() const { return Kind; }

  /// Gives the client its handle.
  template <typename Handle> Error publish(Handle *Out) {
    adopt();
    *Out = reinterpret_cast<Handle>(this);
    return Error::success();
  }

  /// Takes the handle back, unless strict mode objects.
  Error destroy();

  Census Children;

  /// Unfinished commands that use this. Only strict mode counts them.
  std::atomic<uint32_t> PendingUses = 0;
  /// Strict mode's claims on this, for calls that are not thread-safe.
  std::atomic<uint32_t> Callers = 0;
  std::atomic<const void *> LastCaller = nullptr;

protected:
  void adopt();
  /// Runs when the handle is destroyed.
  virtual void close() {}

private:
  static constexpr uint32_t Live = 0x7a655f70;

  uint32_t Mark = 0;
  const ObjectKind Kind;
  const Ref<Object> Parent;
};

template <typename Handle> struct HandleTraits {
  static constexpr ObjectKind Kind = ObjectKind::None;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define ZEP_TRAITS(Class, Word, Prose)                                         \
  class Class;                                                                 \
  template <> struct HandleTraits<ze_##Word##_handle_t> {                      \
    using Type = Class;                                                        \
    static constexpr ObjectKind Kind = ObjectKind::Class;                      \
  };
ZEP_OBJECT_KINDS(ZEP_TRAITS)
#undef ZEP_TRAITS
// NOLINTEND(bugprone-macro-parentheses)

/// The object of a handle that has been checked.
template <typename Handle> auto &unwrap(Handle Checked) {
  return static_cast<typename HandleTraits<Handle>::Type &>(
      *reinterpret_cast<Object *>(Checked));
}

} // namespace zep

#endif
