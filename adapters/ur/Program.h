//===- Program.h - Code, and what was built from it -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_PROGRAM_H
#define OFFLOAD_ADAPTERS_UR_PROGRAM_H

#include "Context.h"
#include "Entry.h"

#include <map>

namespace adapter {

/// A UR program, with one build for each device. Level Zero has no object code,
/// so compiling only keeps the SPIR-V with its options and constants, and
/// linking builds all inputs at once. Thread-safe.
class Program : public Counted<Program> {
public:
  explicit Program(Context &Owner)
      : Owner(&Owner), Builds(Owner.getAllDevices().size()) {}
  ~Program();

  /// Exactly one of these four functions gives a new program its code.
  void setIL(StringRef IL);
  Error setBinary(const Device &On, StringRef Binary);
  Error setNative(void *Module, olx_ownership_t Ownership);
  Error link(ArrayRef<Device *> Devices, ArrayRef<Program *> Inputs,
             StringRef Options);

  Error setConstants(ArrayRef<ur_specialization_constant_info_t> Values);
  Error compile(ArrayRef<Device *> Devices, StringRef Options);
  Error build(ArrayRef<Device *> Devices, StringRef Options);

  /// Returns the program that was built for \p On. If it was built only for the
  /// parent of a sub-device, this builds it again for the sub-device.
  Expected<ol_program_handle_t> getExecutable(const ContextDevice &On);
  /// Returns the first device that the program was built for.
  Expected<const ContextDevice &> getFirstTarget();
  SmallVector<Device *> getDevices();

  Error query(ur_program_info_t Key, Reply Answer);
  Error queryBuild(const Device &On, ur_program_build_info_t Key, Reply Answer);

  const Ref<Context> Owner;
  /// While the program has kernels, it must not be built again.
  std::atomic<unsigned> NumKernels = 0;

private:
  using ConstantMap = std::map<uint32_t, std::string>;
  /// One SPIR-V module or native binary, as compile() left it.
  struct Unit {
    std::shared_ptr<const std::string> Code;
    std::string Options;
    ConstantMap Constants;
  };
  struct Build {
    /// Empty if the program is not for this device.
    SmallVector<Unit, 1> Units;
    OwnedProgram Executable;
    std::string Options, Log;
    ur_program_build_status_t Status = UR_PROGRAM_BUILD_STATUS_NONE;
    ur_program_binary_type_t Type = UR_PROGRAM_BINARY_TYPE_NONE;
  };

  /// Resets the device's Build for a compile() or a build().
  Expected<const ContextDevice &> prepare(const Device *On, StringRef Options)
      REQUIRES(Mutex);
  /// Has liboffload build the device's units.
  Error load(const ContextDevice &On, ur_result_t FailureCode) REQUIRES(Mutex);
  Expected<const ContextDevice &> findFirstTarget() REQUIRES(Mutex);
  SmallVector<Device *> listDevices() REQUIRES(Mutex);
  Expected<StringRef> getBinary(const Device &On) REQUIRES(Mutex);
  Expected<SmallVector<std::string>> getKernelNames() REQUIRES(Mutex);

  /// link() takes the mutex of an input while it holds the new program's, which
  /// no other thread knows yet.
  BlockingMutex Mutex;
  /// The SPIR-V that the program was made from, or null. It is set before the
  /// client gets the program.
  std::shared_ptr<const std::string> IL;
  ConstantMap Constants GUARDED_BY(Mutex);
  /// Indexed by ContextDevice::Slot.
  std::vector<Build> Builds GUARDED_BY(Mutex);
};

} // namespace adapter

#endif
