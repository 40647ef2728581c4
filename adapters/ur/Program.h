//===- Program.h - Code, and what was built from it -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_PROGRAM_H
#define OFFLOAD_ADAPTERS_UR_PROGRAM_H

#include "Context.h"
#include "Entry.h"

#include <map>

namespace adapter {

/// Level Zero has no object code. So compiling keeps the SPIR-V with its
/// options and constants, and linking builds all inputs at once. Thread-safe.
class Program : public Counted<Program> {
public:
  explicit Program(Context &Owner)
      : Owner(&Owner), Builds(Owner.getMembers().size()) {}
  ~Program();

  /// These four fill a new program.
  void setIL(StringRef IL);
  Error setBinary(const Device &On, StringRef Binary);
  Error setNative(void *Module, olx_ownership_t Ownership);
  Error link(ArrayRef<Device *> Devices, ArrayRef<Program *> Inputs,
             StringRef Options);

  Error setConstants(ArrayRef<ur_specialization_constant_info_t> Values);
  Error compile(ArrayRef<Device *> Devices, StringRef Options);
  Error build(ArrayRef<Device *> Devices, StringRef Options);

  /// A sub-device gets its own build of what was built for its parent.
  Expected<ol_program_handle_t> getExecutable(const Member &On);
  /// The first device that it was built for.
  Expected<const Member &> getFirstTarget();
  SmallVector<Device *> getDevices();

  Error query(ur_program_info_t Key, Reply Answer);
  Error queryBuild(const Device &On, ur_program_build_info_t Key, Reply Answer);

  const Ref<Context> Owner;
  /// A build may not replace the code that these stand for.
  std::atomic<unsigned> NumKernels = 0;

private:
  using ConstantMap = std::map<uint32_t, std::string>;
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

  /// Readies the device's build for a compile or a build.
  Expected<const Member &> prepare(const Device *On, StringRef Options);
  Error load(const Member &On, ur_result_t FailureCode);
  Expected<StringRef> getBinary(const Device &On);
  Expected<SmallVector<std::string>> getKernelNames();

  /// Recursive, as the queries use the public functions.
  std::recursive_mutex Mutex;
  std::shared_ptr<const std::string> IL;
  ConstantMap Constants;
  /// By slot.
  std::vector<Build> Builds;
};

} // namespace adapter

#endif
