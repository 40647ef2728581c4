//===- Fifo.h - A queue that reuses its storage -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_FIFO_H
#define OFFLOAD_FIFO_H

#include <cassert>
#include <cstddef>
#include <utility>
#include <vector>

namespace offload {

/// A first-in, first-out list. Unlike std::deque, it stops allocating once it
/// has reached its usual length.
template <typename T> class Fifo {
public:
  auto begin() const { return Items.begin() + Head; }
  auto end() const { return Items.end(); }
  size_t size() const { return Items.size() - Head; }
  bool empty() const { return size() == 0; }
  T &front() {
    assert(!empty() && "the list is empty");
    return Items[Head];
  }
  T &back() {
    assert(!empty() && "the list is empty");
    return Items.back();
  }

  void push(T Item) {
    if (Items.size() == Items.capacity() && Head >= size())
      Items.erase(Items.begin(), Items.begin() + std::exchange(Head, 0));
    Items.push_back(std::move(Item));
  }
  T pop() {
    assert(!empty() && "the list is empty");
    return std::move(Items[Head++]);
  }

private:
  std::vector<T> Items;
  size_t Head = 0;
};

} // namespace offload

#endif
