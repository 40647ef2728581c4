//===- Tree.cpp - The red-black tree of std::map and std::set -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// libstdc++'s headers leave stepping and balancing to its shared library. They
// fix the layout, and a red *header* node that stands for the end. The header
// and the root are each other's parents, and the header's children are the
// first and the last node, or the header itself if the tree is empty.
//
// A *side* is 0 for left and 1 for right, so each case also serves its mirror
// image.
//
//===----------------------------------------------------------------------===//

// NOLINTBEGIN(readability-identifier-naming): libstdc++ names them.
namespace std {
struct _Rb_tree_node_base {
  unsigned IsBlack;
  _Rb_tree_node_base *Parent, *Child[2];
};
} // namespace std

namespace {

using Node = std::_Rb_tree_node_base;
constexpr bool Left = false, Right = true;

bool isRed(const Node *N) { return N && !N->IsBlack; }

/// The root is its own grandparent too, but it is black.
bool isHeader(const Node *N) { return isRed(N) && N->Parent->Parent == N; }

/// The side of its parent on which `N` hangs. `N` is not the root.
bool sideOf(const Node *N) { return N->Parent->Child[Right] == N; }

Node *outermost(Node *N, bool Side) {
  while (N->Child[Side])
    N = N->Child[Side];
  return N;
}

/// The neighbour of the element `N` in the order of keys, or else the header.
Node *neighbour(const Node *N, bool Side) {
  if (N->Child[Side])
    return outermost(N->Child[Side], !Side);
  while (N->Parent->Parent != N && sideOf(N) == Side)
    N = N->Parent;
  return N->Parent;
}

Node *predecessor(const Node *N) {
  return isHeader(N) ? N->Child[Right] : neighbour(N, Left);
}

void attach(Node *Parent, bool Side, Node *Child) {
  Parent->Child[Side] = Child;
  if (Child)
    Child->Parent = Parent;
}

/// Hangs `New`, which may be null, where `Old` hangs.
void substitute(Node *Old, Node *New, Node &Header) {
  Node *Parent = Old->Parent;
  (Parent == &Header ? Header.Parent : Parent->Child[sideOf(Old)]) = New;
  if (New)
    New->Parent = Parent;
}

/// Rotates `N` into its parent's place.
void lift(Node *N, Node &Header) {
  Node *Parent = N->Parent;
  bool Side = sideOf(N);
  substitute(Parent, N, Header);
  attach(Parent, Side, N->Child[!Side]);
  attach(N, !Side, Parent);
}

/// Restores the rule that a red node, here `N`, has no red parent.
void separateReds(Node *N, Node &Header) {
  while (N != Header.Parent && isRed(N->Parent)) {
    Node *Parent = N->Parent, *Grandparent = Parent->Parent;
    Node *Uncle = Grandparent->Child[!sideOf(Parent)];
    Grandparent->IsBlack = false;
    if (!isRed(Uncle)) {
      // The middle key of the three nodes goes to the top.
      Node *Middle = sideOf(N) == sideOf(Parent) ? Parent : N;
      if (Middle == N)
        lift(N, Header);
      lift(Middle, Header);
      Middle->IsBlack = true;
      return;
    }
    Parent->IsBlack = Uncle->IsBlack = true;
    N = Grandparent;
  }
  Header.Parent->IsBlack = true;
}

/// Restores the rule that all paths have equally many black nodes, when those
/// through one `Side` of `Parent` lack one and no red child can supply it.
void restoreHeight(Node *Parent, bool Side, Node &Header) {
  while (Parent != &Header) {
    Node *Sibling = Parent->Child[!Side];
    if (isRed(Sibling)) {
      lift(Sibling, Header);
      Sibling->IsBlack = true;
      Parent->IsBlack = false;
      continue;
    }
    Node *Near = Sibling->Child[Side], *Far = Sibling->Child[!Side];
    if (isRed(Near) || isRed(Far)) {
      // A red nephew turns black, or takes the parent's place and colour.
      Node *Top = isRed(Far) ? Sibling : Near;
      if (Top == Near)
        lift(Near, Header);
      lift(Top, Header);
      Top->IsBlack = Parent->IsBlack;
      Top->Child[Left]->IsBlack = Top->Child[Right]->IsBlack = true;
      return;
    }
    Sibling->IsBlack = false;
    if (isRed(Parent)) {
      Parent->IsBlack = true;
      return;
    }
    Side = sideOf(Parent);
    Parent = Parent->Parent;
  }
}

/// Takes out `N`, which has one child at most, and balances the tree.
void unlink(Node *N, Node &Header) {
  Node *Heir = N->Child[N->Child[Left] ? Left : Right];
  bool Side = sideOf(N);
  substitute(N, Heir, Header);
  // An only child is red, and its parent black.
  if (Heir)
    Heir->IsBlack = true;
  else if (N->IsBlack)
    restoreHeight(N->Parent, Side, Header);
}

} // namespace

namespace std {

Node *_Rb_tree_increment(Node *N) { return neighbour(N, Right); }
const Node *_Rb_tree_increment(const Node *N) { return neighbour(N, Right); }
Node *_Rb_tree_decrement(Node *N) { return predecessor(N); }
const Node *_Rb_tree_decrement(const Node *N) { return predecessor(N); }

/// Adds the leaf `N` to `Parent`, which is the header if the tree is empty.
void _Rb_tree_insert_and_rebalance(bool OnLeft, Node *N, Node *Parent,
                                   Node &Header) {
  bool Side = !OnLeft;
  *N = {/*IsBlack=*/false, Parent, {}};
  if (Parent == &Header)
    Header.Parent = Header.Child[Left] = Header.Child[Right] = N;
  else
    Parent->Child[Side] = N;
  if (Header.Child[Side] == Parent)
    Header.Child[Side] = N;
  separateReds(N, Header);
}

/// Takes `N` out of the tree, and returns it for the caller to destroy.
Node *_Rb_tree_rebalance_for_erase(Node *N, Node &Header) {
  Node *First = Header.Child[Left], *Last = Header.Child[Right];
  First = First == N ? neighbour(N, Right) : First;
  Last = Last == N ? neighbour(N, Left) : Last;
  if (N->Child[Left] && N->Child[Right]) {
    // The next element leaves its own place, and then takes that of `N`.
    Node *Next = neighbour(N, Right);
    unlink(Next, Header);
    substitute(N, Next, Header);
    attach(Next, Left, N->Child[Left]);
    attach(Next, Right, N->Child[Right]);
    Next->IsBlack = N->IsBlack;
  } else {
    unlink(N, Header);
  }
  Header.Child[Left] = First;
  Header.Child[Right] = Last;
  return N;
}

} // namespace std
// NOLINTEND(readability-identifier-naming)
