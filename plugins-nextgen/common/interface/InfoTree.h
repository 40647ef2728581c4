//===- InfoTree.h - What is known about a device ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_INFOTREE_H
#define OFFLOAD_INFOTREE_H

#include <OffloadAPI.h>

#include <concepts>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace offload {

/// A named fact, or a group of them. The root has no name and no value.
struct InfoTreeNode {
  using ValueTy = std::variant<std::monostate, uint64_t, bool, std::string>;
  /// The olGetDeviceInfo key that a node answers.
  using KeyTy = std::optional<ol_device_info_t>;

  std::string Name;
  ValueTy Value;
  KeyTy Key;
  std::string Units;
  std::vector<InfoTreeNode> Children;

  template <typename T>
  void add(std::string Child, T Fact, KeyTy Answers = {},
           std::string Unit = {}) {
    using Stored =
        std::conditional_t<std::integral<T> && !std::same_as<T, bool>, uint64_t,
                           T>;
    Children.push_back(
        {std::move(Child), Stored(std::move(Fact)), Answers, std::move(Unit)});
  }

  /// Adds a group with the children x, y and z.
  void addDimensions(std::string Child, uint64_t X, uint64_t Y, uint64_t Z,
                     KeyTy Answers) {
    Children.push_back({std::move(Child), {}, Answers});
    Children.back().add("x", X);
    Children.back().add("y", Y);
    Children.back().add("z", Z);
  }

  /// Adds the widths for char, short, int, long, float, double and half.
  void addVectorWidths(const uint32_t (&Widths)[7]) {
    Children.push_back({"Native vector widths"});
    unsigned I = 0;
    for (const char *Type :
         {"char", "short", "int", "long", "float", "double", "half"}) {
      Children.back().add(
          Type, Widths[I],
          ol_device_info_t(OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR + I));
      ++I;
    }
  }

  /// Returns the node in this tree that answers \p Wanted, or null.
  const InfoTreeNode *find(ol_device_info_t Wanted) const {
    if (Key == Wanted)
      return this;
    for (const InfoTreeNode &Child : Children)
      if (const InfoTreeNode *Found = Child.find(Wanted))
        return Found;
    return nullptr;
  }
};

using InfoTree = InfoTreeNode;

} // namespace offload

#endif
