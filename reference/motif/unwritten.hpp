#pragma once

#include <memory>
#include <vector>

namespace reprise::motif {

template <class T>
struct LeavingUnwritten : std::allocator<T> {
  using std::allocator<T>::allocator;
  void construct(T* /*place*/) const {}
};

// A vector of numbers whose `resize` writes no zeros. The threads that fill it then share the cost
// of its new pages, which is more than that of filling them.
template <class T>
using Unwritten = std::vector<T, LeavingUnwritten<T>>;

}  // namespace reprise::motif
