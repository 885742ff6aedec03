#include "core/base/context.h"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace costboost {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollInterval{50};

// Unwinds a task after another one has failed.
struct Cancelled {};

// Most waits last microseconds, so spin first; then offer the core to others; then sleep.
class Backoff {
 public:
  void wait() {
    ++tries_;
    if (tries_ > kYields) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    } else if (tries_ > kSpins) {
      std::this_thread::yield();
    }
  }

 private:
  static constexpr std::size_t kSpins = 4000;
  static constexpr std::size_t kYields = kSpins + 10000;
  std::size_t tries_ = 0;
};

}  // namespace

// Each worker has a lane of tasks. They are numbered by tickets that only ever grow, so a late
// thread cannot claim a task of a finished loop, and a lane's task stays put while any of its
// tickets is open.
class Team {
 public:
  explicit Team(const Resources& resources) : resources_(resources), lanes_(resources.threads) {
    helpers_.reserve(resources.threads);
    try {
      for (std::size_t worker = 1; worker < resources.threads; ++worker) {
        helpers_.emplace_back([this, worker] { help(worker); });
      }
    } catch (const std::exception&) {
      // No more threads or memory are to be had; those that started do all the work.
    }
  }

  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  ~Team() {
    closing_ = true;
    for (std::thread& helper : helpers_) helper.join();
  }

  const Resources& resources() const { return resources_; }

  // Deals the tasks out to the first `lanes` workers.
  void share(std::size_t count, std::size_t lanes, const Context::Task& task) {
    dealt_ += count;
    for (std::size_t worker = 0; worker < lanes; ++worker) {
      Lane& lane = lanes_[worker];
      const Range tasks = piece(count, lanes, worker);
      const std::size_t end = lane.end.load(std::memory_order_relaxed);
      lane.task = &task;
      lane.skipped = end - tasks.begin;
      lane.end.store(end + tasks.size(), std::memory_order_release);
    }
    loops_.store(loops_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    Context context(*this, 0, true);
    work(context);
    for (Backoff backoff; done_ != dealt_; backoff.wait()) {
      guarded([this] { poll(); });
    }
    if (failed_) std::rethrow_exception(error_);
  }

  void checkpoint(std::size_t worker) {
    if (failed_) throw Cancelled{};
    if (worker == 0) poll();
  }

 private:
  void poll() {
    if (!resources_.poll || Clock::now() < next_poll_) return;
    next_poll_ = Clock::now() + kPollInterval;
    resources_.poll();
  }

  template <class Body>
  void guarded(const Body& body) {
    if (failed_) return;
    try {
      body();
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  // Its own lane first, and then what is left in the others.
  void work(Context& context) {
    for (std::size_t step = 0; step < lanes_.size(); ++step) {
      Lane& lane = lanes_[(context.worker() + step) % lanes_.size()];
      std::size_t finished = 0;
      for (std::size_t ticket = lane.next; ticket < lane.end;) {
        if (!lane.next.compare_exchange_weak(ticket, ticket + 1)) continue;
        guarded([&] {
          context.checkpoint();
          (*lane.task)(ticket - lane.skipped, context);
        });
        ++finished;
        ++ticket;
      }
      if (finished > 0) done_ += finished;
    }
  }

  void help(std::size_t worker) {
    Context context(*this, worker, true);
    std::size_t seen = 0;
    for (Backoff backoff; !closing_; backoff.wait()) {
      if (loops_ == seen) continue;
      seen = loops_;
      work(context);
      backoff = Backoff();
    }
  }

  // What different threads write lies in different cache lines.
  struct alignas(kCacheLine) Lane {
    std::atomic<std::size_t> next{0};
    std::atomic<std::size_t> end{0};
    const Context::Task* task = nullptr;
    std::size_t skipped = 0;  // a ticket less its task's number
  };

  struct alignas(kCacheLine) Counter : std::atomic<std::size_t> {
    Counter() : atomic(0) {}
  };

  Counter loops_;
  Counter done_;
  const Resources& resources_;
  std::vector<Lane> lanes_;
  std::atomic<bool> failed_{false};
  std::atomic<bool> closing_{false};
  std::exception_ptr error_;
  // Only the calling thread uses these.
  alignas(kCacheLine) std::size_t dealt_ = 0;
  Clock::time_point next_poll_ = Clock::now() + kPollInterval;
  std::vector<std::thread> helpers_;
};

Context::Context(Team& team, std::size_t worker, bool inside_task)
    : team_(&team),
      isa_(team.resources().isa),
      worker_(worker),
      workers_(team.resources().threads),
      inside_task_(inside_task) {}

void Context::checkpoint() { team_->checkpoint(worker_); }

void Context::wait_until(const std::function<bool()>& ready) {
  for (Backoff backoff; !ready(); backoff.wait()) checkpoint();
}

void Context::share(std::size_t count, std::size_t lanes, const Task& task) {
  team_->share(count, lanes, task);
}

void with_context(const Resources& resources, const std::function<void(Context&)>& body) {
  Team team(resources);
  Context context(team, 0, false);
  body(context);
}

std::size_t usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    return static_cast<std::size_t>(CPU_COUNT(&allowed));
  }
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace costboost
