//===- WeakList.h - A list of objects that may have ended -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_WEAKLIST_H
#define OFFLOAD_WEAKLIST_H

#include <memory>
#include <vector>

namespace offload {

/// Lists objects without keeping them alive. Adding one takes amortized
/// constant time. Not thread-safe.
template <typename T> class WeakList {
public:
  void add(std::weak_ptr<T> Object) {
    if (Objects.size() == Objects.capacity()) {
      std::erase_if(Objects, [](const auto &Old) { return Old.expired(); });
      // With as much room as there are survivors, the next sweep is far off.
      Objects.reserve(2 * Objects.size());
    }
    Objects.push_back(std::move(Object));
  }

  /// Calls \p Visit for each object that is still alive.
  template <typename VisitFn> void forEach(VisitFn Visit) const {
    for (const std::weak_ptr<T> &Known : Objects)
      if (std::shared_ptr<T> Object = Known.lock())
        Visit(*Object);
  }

private:
  std::vector<std::weak_ptr<T>> Objects;
};

} // namespace offload

#endif
