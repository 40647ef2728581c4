//===- Fifo.h - A queue that reuses its storage -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_FIFO_H
#define OFFLOAD_FIFO_H

#include <cstddef>
#include <utility>
#include <vector>

namespace offload {

/// Unlike std::deque, it stops allocating once it has reached its usual length.
template <typename T> class Fifo {
public:
  auto begin() const { return Items.begin() + Head; }
  auto end() const { return Items.end(); }
  size_t size() const { return Items.size() - Head; }
  bool empty() const { return size() == 0; }
  T &front() { return Items[Head]; }
  T &back() { return Items.back(); }

  void push(T Item) {
    if (Items.size() == Items.capacity() && Head >= size())
      Items.erase(Items.begin(), Items.begin() + std::exchange(Head, 0));
    Items.push_back(std::move(Item));
  }
  T pop() { return std::move(Items[Head++]); }

private:
  std::vector<T> Items;
  size_t Head = 0;
};

} // namespace offload

#endif
