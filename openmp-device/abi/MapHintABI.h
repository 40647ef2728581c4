//===- MapHintABI.h - List items that the front end adds --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A hint is a list item that maps nothing. The front-end plugin adds hints to a
// construct to tell libomptarget what clang's own items leave out.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_ABI_MAPHINTABI_H
#define OFFLOAD_OPENMP_DEVICE_ABI_MAPHINTABI_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"

namespace omptarget {

/// The map types of hints. No clause is both implicit and `ompx_hold`, so these
/// types cannot be mistaken for a program's.
namespace hint {
using enum llvm::omp::OpenMPOffloadMappingFlags;
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// The item spans a struct that holds the base pointer of another item.
constexpr auto Struct = OMP_MAP_IMPLICIT | OMP_MAP_OMPX_HOLD;
/// The item points to the head of a region's pointer graph.
constexpr auto PointerGraph = Struct | OMP_MAP_ALWAYS;
/// The item spans an array of IteratedItems.
constexpr auto IteratedItems = Struct | OMP_MAP_CLOSE;
/// The item spans `*this`, of which the region's other items map only members.
constexpr auto Object = Struct | OMP_MAP_ALWAYS | OMP_MAP_CLOSE;
} // namespace hint

/// A pointer graph says where a region's data holds pointers that the region
/// uses. Each edge leads to some objects, and its children are the edges that
/// start in one such object. The graph of a recursive type has cycles.
struct PointerEdge {
  enum KindTy : uint32_t {
    /// The start of a graph. `Position` and `Count` are the bounds of the
    /// registry, if the graph needs it; see PointerRegistry.
    Head,
    /// To the variable that kernel argument number `Position` refers to.
    Argument,
    /// To what kernel argument number `Position`, a pointer, points to.
    PointerArgument,
    /// To the `declare target` variable at address `Position`.
    Variable,
    /// To any object whose virtual table has address `Position` and `Count`
    /// bytes.
    VirtualTable,
    /// To the target of the pointer or reference at offset `Position`.
    Pointer,
    /// To the array at offset `Position`.
    Array
  };
  enum FlagsTy : uint32_t {
    /// The region may dereference the pointer, or compare it with a pointer
    /// that it may dereference.
    Followed = 1,
    /// The region's own text follows the pointer in this very object.
    Named = 2,
    /// The region may compare the pointer with that of the edge before.
    ComparedWithPrevious = 4,
    /// The region may subtract or order the pointers that it compares.
    Subtracted = 8,
    /// The object may be of a derived class, which the registry describes.
    Polymorphic = 16,
    /// The region does not write to the object.
    ReadOnly = 32,
    /// The pointer is `lastprivate` or `linear`, so the host gets its value.
    LastValue = 64,
    /// The pointer is `linear`, so its value may leave the mapped section.
    Linear = 128,
    /// On a head: the region calls a function that the front end has not seen,
    /// and that may use any variable of the registry.
    UsesAllVariables = 256,
    /// The region may dereference the pointer.
    Dereferenced = 512,
    /// The objects have a type that the region casts the pointer to.
    Cast = 1024,
    /// The region may store the pointer where the host can read it, or use it
    /// as a number.
    Observed = 2048,
    /// A function that the front end has not seen may get the pointer.
    Exposed = 4096
  };

  llvm::ArrayRef<PointerEdge> children() const {
    return {this + FirstChild, size_t(NumChildren)};
  }

  KindTy Kind;
  uint32_t Flags;
  int64_t Position;
  /// How many objects the edge leads to. 0 stands for all that are mapped.
  int64_t Count;
  int64_t ObjectSize;
  /// The distance in bytes from a pointer's value to the start of the object.
  int64_t Adjustment;
  /// Counted from this edge.
  int64_t FirstChild;
  int64_t NumChildren;
};

/// The section in which a program or shared library collects pointers to the
/// heads of graphs with Variable and VirtualTable edges.
constexpr char PointerRegistry[] = "omp_pointer_graphs";

/// A list item of a `map` clause, for one value of the clause's iterators. The
/// first element of the array is no item: its `Size` is the map type.
struct IteratedItem {
  /// The address of the item's base pointer, or null if it has none.
  char *BasePointer;
  /// The base pointer's value, or else the address of the variable.
  char *Base;
  char *Begin;
  uint64_t Size;
  /// Nonzero if that variable is an array.
  uint64_t IsInArray;
};

} // namespace omptarget

#endif
