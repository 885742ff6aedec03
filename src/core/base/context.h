// Threads, interrupts and the instruction set for one call into the engine.
//
// Threads live only for that call, so a forked child inherits no broken pool. The caller works too
// and waits only for tasks that were started, so a thread that the system has paused holds up
// little.
#pragma once

#include "core/base/simd.h"

#include <algorithm>
#include <functional>
#include <vector>

namespace costboost {

struct Resources {
  std::size_t threads = 1;
  Isa isa = best_isa();
  // Called now and then on the calling thread; it stops the work by throwing.
  std::function<void()> poll;
};

class Team;

class Context {
 public:
  using Task = std::function<void(std::size_t, Context&)>;

  Context(Team& team, std::size_t worker, bool inside_task);

  Isa isa() const { return isa_; }
  // This thread's number, for indexing per-thread scratch space.
  std::size_t worker() const { return worker_; }
  // The bound on worker().
  std::size_t workers() const { return workers_; }
  // How many threads a loop started here can use: one inside another loop's task.
  std::size_t threads() const { return inside_task_ ? 1 : workers_; }

  // Runs body(i, context) for i in [0, count). The first exception ends the loop and is rethrown
  // here. Each thread starts on the same share of every loop, so it finds its data in its own
  // cache; then it helps the others.
  template <class Body>
  void for_each(std::size_t count, const Body& body) {
    run(count, threads(), body);
  }

  // The same, but tasks start in order.
  template <class Body>
  void in_order(std::size_t count, const Body& body) {
    run(count, 1, body);
  }

  // Runs body(range, context) over [0, count) in ranges of `size`. The ranges do not depend on the
  // thread count, so neither do results that are combined in their order.
  template <class Body>
  void for_ranges(std::size_t count, std::size_t size, const Body& body) {
    for_each(divide_up(count, size), [&](std::size_t i, Context& inner) {
      body(Range{i * size, std::min(count, (i + 1) * size)}, inner);
    });
  }

  // The values of body(range) over the same ranges, in order.
  template <class Body>
  auto map_ranges(std::size_t count, std::size_t size, const Body& body) {
    std::vector<decltype(body(Range{}))> results(divide_up(count, size));
    for_ranges(count, size,
               [&](Range range, Context&) { results[range.begin / size] = body(range); });
    return results;
  }

  // Throws if the user has interrupted or another task has failed.
  void checkpoint();

  // Waits for something that an earlier task of the same in_order() loop will do.
  void wait_until(const std::function<bool()>& ready);

 private:
  template <class Body>
  void run(std::size_t count, std::size_t lanes, const Body& body) {
    if (threads() > 1 && count > 1) {
      share(count, lanes, std::cref(body));
      return;
    }
    checkpoint();
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0) checkpoint();
      body(i, *this);
    }
  }

  void share(std::size_t count, std::size_t lanes, const Task& task);

  Team* team_;
  Isa isa_;
  std::size_t worker_;
  std::size_t workers_;
  bool inside_task_;
};

// Starts the threads, runs `body` on this one, and joins them.
void with_context(const Resources& resources, const std::function<void(Context&)>& body);

// Cores that this process may run on.
std::size_t usable_cores();

}  // namespace costboost
