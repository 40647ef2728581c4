//===- Hooks.h - Where a validator can step in ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The core calls these hooks wherever a validator needs to check, watch or
// replace what the driver does. Without hooks, each such place costs one test
// of a pointer. A validator keeps its own state for each object, and drops that
// state in objectDeleted.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CORE_HOOKS_H
#define ZEP_CORE_HOOKS_H

#include "ApiFunctions.h"
#include "Backend.h"
#include "Object.h"

namespace zep {

class Deadline;
class Engine;
enum class DeviceClock;
struct Allocation;
struct Command;
struct DeviceDescription;
struct HardwareQueue;
struct Required;

/// Any thread may call any hook. A hook that returns an error makes the API
/// call fail with that error.
class Hooks {
public:
  virtual ~Hooks() = default;

  //===-- Calls -----------------------------------------------------------===//

  /// Runs before the body of an API function whose \p Arguments are valid.
  /// leaveCall follows, even if this fails.
  virtual Error enterCall(const ApiFunction &Function,
                          llvm::ArrayRef<Required> Arguments) = 0;
  virtual void leaveCall() = 0;
  /// The API function \p Call is about to fail with a RuleError.
  virtual void ruleBroken(const char *Rule, const char *Call,
                          const llvm::Twine &Text) = 0;
  /// The calling thread is running the library's finalizer.
  virtual void driverFinalized() = 0;
  /// Calls a host function of the client.
  virtual void runHostFunction(void (*Function)(void *), void *Data) = 0;

  //===-- Objects ---------------------------------------------------------===//

  virtual void handleCreated(const Object &Subject) = 0;
  /// If this succeeds, the handle of \p Subject is destroyed.
  virtual Error beforeDestroy(Object &Subject) = 0;
  /// The object at \p Address is being deleted, and must not be accessed.
  virtual void objectDeleted(const Object *Address) = 0;

  //===-- Devices ---------------------------------------------------------===//

  /// Returns what the CPU back end is to check while kernels run.
  virtual backend::KernelChecks getKernelChecks() = 0;
  /// May lower the limits of a device that is about to be made.
  virtual void restrictDevice(DeviceDescription &Description) = 0;
  /// Returns the timestamp to show for a true reading of \p Ticks.
  virtual uint64_t presentTicks(const Device &Dev, DeviceClock Clock,
                                uint64_t Ticks) = 0;

  //===-- Command lists ---------------------------------------------------===//

  /// Makes the engine of a queue or of an immediate list.
  virtual std::shared_ptr<Engine>
  makeEngine(const HardwareQueue &Where,
             std::unique_ptr<backend::Stream> Stream) = 0;
  /// Runs when \p Next is appended to \p List, and again whenever a regular
  /// list is executed.
  virtual Error checkCommand(const CommandList &List, const Command &Next) = 0;
  /// Runs just before \p Next is submitted to the immediate \p List. May block.
  virtual Error beforeSubmit(CommandList &List, const Command &Next) = 0;
  virtual Error checkReset(const CommandList &List) = 0;
  /// Replaces the host's wait for the immediate \p List.
  virtual Expected<bool> waitForList(CommandList &List, Deadline Limit) = 0;

  //===-- Events ----------------------------------------------------------===//

  /// Runs before an event is made in slot \p Index of \p Pool.
  virtual Error takeEventSlot(const EventPool &Pool, uint32_t Index) = 0;
  /// Runs before the client waits for or queries \p Subject.
  virtual Error checkHostWait(Event &Subject) = 0;
  // These three replace the host's operations on an event that is not
  // counter-based.
  virtual Error signalEvent(Event &Subject) = 0;
  virtual Error resetEvent(Event &Subject) = 0;
  virtual Expected<bool> waitForEvent(Event &Subject, Deadline Limit) = 0;

  //===-- Memory and images -----------------------------------------------===//

  /// Replaces the back end's allocation. May raise the PaddedSize and the
  /// Alignment of \p New.
  virtual Expected<void *> allocate(Allocation &New) = 0;
  /// Replaces the back end's release of what allocate returned.
  virtual Error release(const Allocation &Old) = 0;
  /// Runs before a free that does not wait for the commands of \p Owner.
  virtual Error checkFree(Context &Owner, const Allocation &Old) = 0;
  /// Runs \p Work, in which the back end accesses \p Block outside any command.
  virtual Error withAccess(const Allocation &Block,
                           llvm::function_ref<Error()> Work) = 0;
  /// \p Pages of this process have become memory of \p Dev without a call of
  /// allocate. They hold the variables of a module, or another process's
  /// memory.
  virtual Error pagesAdded(Device &Dev, llvm::MutableArrayRef<uint8_t> Pages,
                           bool AreVariables) = 0;
  /// \p Pages are about to stop being device memory. They need not have been
  /// added.
  virtual void pagesRemoved(llvm::MutableArrayRef<uint8_t> Pages) = 0;
  /// The client has made a range resident on \p Dev, or has evicted it.
  virtual void setResident(const Device &Dev, const void *Start, size_t Size,
                           bool Resident) = 0;
  /// May write to the \p Memory of a new image, which the host can access.
  virtual void imageAllocated(llvm::MutableArrayRef<uint8_t> Memory) = 0;
  /// Checks the pitches that the client gave for a copy to or from \p Subject.
  virtual Error checkImagePitches(const Image &Subject, size_t RowPitch,
                                  size_t SlicePitch) = 0;

  //===-- Modules and kernels ---------------------------------------------===//

  /// Runs before the imports of \p Importer are resolved in \p Modules.
  virtual Error checkLink(const Module &Importer,
                          llvm::ArrayRef<Module *> Modules) = 0;
  /// Runs when the client finds a variable of \p Mod by its linkage name.
  virtual Error checkVariableLookup(const Module &Mod,
                                    llvm::StringRef Name) = 0;
  virtual void beforeSetGroupSize(const Kernel &Subject) = 0;
  /// Runs before argument \p Index, which exists, gets a value of \p Size
  /// bytes.
  virtual Error beforeSetArgument(const Kernel &Subject, uint32_t Index,
                                  size_t Size) = 0;
  /// Runs before \p Given becomes argument \p Index of \p Subject.
  virtual Error checkImageArgument(const Kernel &Subject, uint32_t Index,
                                   const Image &Given) = 0;
  /// Runs before the state of \p Subject is captured for a launch.
  virtual Error beforeLaunch(const Kernel &Subject) = 0;
};

namespace detail {
[[gnu::visibility("hidden")]] inline Hooks *InstalledHooks = nullptr;
} // namespace detail

/// Returns the installed hooks, or null in normal operation.
inline Hooks *hooks() { return detail::InstalledHooks; }

/// Installs \p New for the life of the process. No object may exist yet.
inline void installHooks(Hooks &New) {
  assert(!hooks() && "hooks are installed once");
  detail::InstalledHooks = &New;
}

} // namespace zep

#endif
