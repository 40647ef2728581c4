//===- Maps.h - The maps of a construct, in HLFIR ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_HLFIR_MAPS_H
#define OFFLOAD_OPENMP_DEVICE_HLFIR_MAPS_H

#include "HLFIR.h"

namespace offload::hlfir {

/// Groups of the operands of `omp.target`. Its block has an argument for each
/// operand of these, in this order.
enum TargetGroup {
  DeviceAddresses = 4,
  HostValues = 5,
  MapEntries = 9,
  Privates
};

/// A view of an operation `omp.map.info`, which is one item of a construct. A
/// variable with a descriptor has a map for that, and one for its *pointee*.
struct Map {
  /// The groups of operands.
  enum Group { Variable, PointerAddress, Members, Bounds };

  Operation &Info;
  Operation &Construct;
  /// The variable's `hlfir.declare`, or null for a component or a temporary.
  Operation *Declaration;

  Value &getVariable() const { return Info.Operands.front(); }
  /// The type of what is mapped. For an array it may be the element's.
  StringRef getType() const { return Info.get("var_type"); }
  /// The item as the clause spells it, such as `a(1:n)`. It may be empty.
  std::string getName() const { return unquote(Info.get("name")); }
  bool isPointee() const { return !Info.getGroup(PointerAddress).empty(); }
  bool isOptional() const;
  /// The `fir.global` that is the variable or its common block, or null.
  Operation *getGlobal(Module &M) const;
  bool isByCopy() const {
    return Info.get("map_capture_type").contains("ByCopy");
  }
  /// Whether the map has a flag such as `to` or `implicit`.
  bool has(StringRef Flag) const;
  /// Passes the variable's address, and gives the map these flags.
  void setByReference(StringRef Flags) const;
  /// Limits the map to the elements from \p First to \p Last, counted from 0.
  void setRange(Builder &B, StringRef First, StringRef Last) const;
  /// The argument of a target region's block that stands for the variable. Null
  /// for another construct, and for a device address.
  const Value *getArgument() const;
};

std::vector<Map> findMaps(Module &M);

/// The maps of the target region \p Target that are no members of others.
std::vector<Map> findVariableMaps(Module &M, Operation &Target);

/// Whether the variable of \p Item is `declare target`, here or in a module.
bool isDeviceVariable(Module &M, const Map &Item);

/// The maps from which \p Target initializes its firstprivate variables, with
/// the index of each variable among the private ones.
std::vector<std::pair<Map, size_t>> findFirstPrivates(Module &M,
                                                      Operation &Target);

/// Has the region of \p Item work on the mapped variable, in the place of its
/// private variable \p Index.
void dropPrivateCopy(Module &M, const Map &Item, size_t Index);

/// Adds a map of the variable at \p Address to the target region \p Target.
/// Returns the name of the variable's address in the region. \p Clauses follow
/// the capture, in the syntax of `omp.map.info`.
std::string mapToRegion(Module &M, Operation &Target, const Value &Address,
                        StringRef Flags, StringRef Capture,
                        StringRef Clauses = "");

/// Passes a scalar of the host's code to the target region \p Target. Returns
/// the name of its value in the region.
std::string passToRegion(Module &M, Operation &Target, const Value &Scalar);

} // namespace offload::hlfir

#endif
