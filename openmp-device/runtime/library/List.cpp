//===- List.cpp - The links of std::list ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// libstdc++'s headers leave these operations to its shared library. A list is a
// ring of nodes, one of which stands for its end.
//
//===----------------------------------------------------------------------===//

// NOLINTBEGIN(readability-identifier-naming): libstdc++ names them.
namespace std::__detail {

struct _List_node_base {
  using Node = _List_node_base;
  Node *Next, *Previous;

  void _M_hook(Node *Before);
  void _M_unhook();
  void _M_transfer(Node *First, Node *End);
  void _M_reverse();
  static void swap(Node &Left, Node &Right);

private:
  static void join(Node *Earlier, Node *Later) {
    Earlier->Next = Later;
    Later->Previous = Earlier;
  }
};

/// Inserts this node in front of `Before`.
void _List_node_base::_M_hook(Node *Before) {
  join(Before->Previous, this);
  join(this, Before);
}

void _List_node_base::_M_unhook() { join(Previous, Next); }

/// Moves the nodes from `First` up to `End` in front of this one.
void _List_node_base::_M_transfer(Node *First, Node *End) {
  if (First == End)
    return;
  Node *Last = End->Previous;
  join(First->Previous, End);
  join(Previous, First);
  join(Last, this);
}

void _List_node_base::_M_reverse() {
  Node *Earlier = this, *Later = Next;
  do {
    Node *Following = Later->Next;
    join(Later, Earlier);
    Earlier = Later;
    Later = Following;
  } while (Earlier != this);
}

/// Exchanges the elements of the two lists that end in `Left` and `Right`.
void _List_node_base::swap(Node &Left, Node &Right) {
  Node Spare{&Spare, &Spare};
  Spare._M_transfer(Left.Next, &Left);
  Left._M_transfer(Right.Next, &Right);
  Right._M_transfer(Spare.Next, &Spare);
}

} // namespace std::__detail
// NOLINTEND(readability-identifier-naming)
