//===- Object.h - What a handle points to -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_OBJECT_H
#define ZEP_CORE_OBJECT_H

#include "Error.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <array>
#include <atomic>

// The kinds of handle. The columns are the class, the WORD of the C type
// ze_WORD_handle_t, and the name in messages.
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

/// Counts live handles by kind, and allocations. Thread-safe.
class HandleCounts {
public:
  std::atomic<uint32_t> &operator[](ObjectKind Kind) {
    return Objects[size_t(Kind)];
  }

  /// Returns a list such as "1 event pool, 2 events", which is empty if all
  /// counts are zero. The driver and its devices are left out.
  std::string format() const;

  std::atomic<uint32_t> Allocations = 0;

private:
  std::array<std::atomic<uint32_t>, size_t(ObjectKind::None)> Objects{};
};

/// Counts what the client has yet to destroy, for the leak report.
inline HandleCounts LiveHandles;

template <typename T> using Ref = llvm::IntrusiveRefCntPtr<T>;

/// The base of everything that a Level Zero handle points to. The client's
/// handle holds one reference. Child objects and stored commands hold others,
/// so a client that destroys objects in the wrong order corrupts nothing.
class Object {
public:
  explicit Object(ObjectKind Kind, Object *Parent = nullptr)
      : Kind(Kind), Parent(Parent) {}
  Object(const Object &) = delete;
  virtual ~Object();

  // NOLINTBEGIN(readability-identifier-naming): IntrusiveRefCntPtr calls these.
  void Retain() const { References.fetch_add(1, std::memory_order_relaxed); }
  void Release() const {
    uint32_t Before = References.fetch_sub(1, std::memory_order_acq_rel);
    assert(Before && "each release follows a retain");
    if (Before == 1)
      const_cast<Object *>(this)->dispose();
  }
  // NOLINTEND(readability-identifier-naming)

  /// Whether this object is of kind \p Wanted and has a live handle. The test
  /// also catches most stale and foreign handles, though no test of a bare
  /// pointer can catch them all.
  bool is(ObjectKind Wanted) const { return Mark == Live && Kind == Wanted; }
  bool hasHandle() const { return Mark == Live; }
  ObjectKind kind() const { return Kind; }
  Object *parent() const { return Parent.get(); }

  /// Gives the client a handle to this object. It always succeeds, and returns
  /// an Error only so that an entry point can end with it.
  template <typename Handle> Error publish(Handle *Out) {
    createHandle();
    *Out = reinterpret_cast<Handle>(this);
    return Error::success();
  }

  /// Destroys the handle, unless a hook refuses. The object lives on while
  /// anything else refers to it.
  Error destroy();

protected:
  /// Marks the object as live, and takes the reference of its handle.
  void createHandle();
  /// Runs when the handle is destroyed, which may be long before the object is.
  virtual void close() {}
  /// Runs when the last reference is dropped.
  virtual void dispose() { delete this; }

private:
  static constexpr uint32_t Live = 0x7a655f70;

  mutable std::atomic<uint32_t> References = 0;
  uint32_t Mark = 0;
  const ObjectKind Kind;
  const Ref<Object> Parent;
};

/// Maps a handle type to its class and kind. Any other type has the kind None.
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

/// Returns the object of a handle that has already been checked.
template <typename Handle> auto &unwrap(Handle Checked) {
  return static_cast<typename HandleTraits<Handle>::Type &>(
      *reinterpret_cast<Object *>(Checked));
}

} // namespace zep

#endif
