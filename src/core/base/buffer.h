// Uninitialised, aligned storage for the large arrays of training.
#pragma once

#include "core/base/types.h"

#include <algorithm>
#include <memory>
#include <new>
#include <type_traits>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace costboost {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// For memory that has not been touched yet. With small pages each first touch is a fault, and each
// visit out of order a TLB miss.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(kHugePage, kHugePage, data, bytes) != nullptr) madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { reserve(size); }

  // Makes room for `size` values. Growing discards the contents.
  void reserve(std::size_t size) {
    if (data_ && size <= capacity_) return;
    data_.reset();
    const std::size_t bytes = std::max<std::size_t>(size, 1) * sizeof(T);
    const bool huge = bytes >= kHugePage;
    const std::align_val_t alignment{huge ? kHugePage : kCacheLine};
    data_ = Pointer(static_cast<T*>(::operator new(bytes, alignment)), Free{alignment});
    capacity_ = size;
    prefer_huge_pages(data_.get(), bytes);
  }

  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T& operator[](std::size_t i) { return data_.get()[i]; }
  const T& operator[](std::size_t i) const { return data_.get()[i]; }

 private:
  struct Free {
    std::align_val_t alignment;
    void operator()(T* data) const { ::operator delete(data, alignment); }
  };
  using Pointer = std::unique_ptr<T, Free>;

  Pointer data_{nullptr, Free{std::align_val_t{kCacheLine}}};
  std::size_t capacity_ = 0;
};

}  // namespace costboost
