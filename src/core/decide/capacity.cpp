// A transportation problem, solved by successive shortest paths on the small graph of actions. An
// edge a -> b moves the row of a that loses least by taking b. With one limit every path is one
// edge; with several, a row may move to a full action and push another row on.
#include "core/decide/capacity.h"

#include <algorithm>

namespace costboost {
namespace {

struct Move {
  double loss;
  Row row;

  // The top of a heap is the cheapest move.
  bool operator<(const Move& other) const {
    return loss > other.loss || (loss == other.loss && row < other.row);
  }
};

class Assignment {
 public:
  Assignment(const Payoffs& payoffs, Probabilities<double> probabilities,
             const std::vector<std::size_t>& capacities, std::vector<Row>& actions)
      : payoffs_(payoffs),
        probabilities_(probabilities),
        capacities_(capacities),
        actions_(actions),
        count_(payoffs.actions),
        loads_(count_, 0),
        prices_(count_, 0),
        moves_(count_ * count_) {
    for (Row row = 0; row < actions.size(); ++row) enter(row, actions[row]);
  }

  bool overfull(std::size_t action) const { return loads_[action] > capacities_[action]; }

  // Takes one row's worth of load from `source` to the nearest action that has room.
  void relieve(std::size_t source) {
    std::size_t to = search(source);
    for (std::size_t a = 0; a < count_; ++a) {
      if (stops_[a].settled) prices_[a] += stops_[to].distance - stops_[a].distance;
    }
    for (; to != source; to = stops_[to].from) {
      --loads_[stops_[to].from];
      enter(stops_[to].row, to);
    }
  }

 private:
  struct Stop {
    double distance = kInfinity;
    std::size_t from = 0;
    Row row = 0;
    bool settled = false;
  };

  void enter(Row row, std::size_t action) {
    actions_[row] = static_cast<Row>(action);
    ++loads_[action];
    if (capacities_[action] >= actions_.size()) return;  // nothing ever has to leave
    const auto probability = probabilities_.of_row(row);
    const double here = payoffs_.expected(row, action, probability);
    for (std::size_t other = 0; other < count_; ++other) {
      if (other == action) continue;
      std::vector<Move>& heap = moves_[action * count_ + other];
      heap.push_back({here - payoffs_.expected(row, other, probability), row});
      std::push_heap(heap.begin(), heap.end());
    }
  }

  // Null when `from` has no rows. Entries of rows that have left are dropped on the way.
  const Move* cheapest(std::size_t from, std::size_t to) {
    std::vector<Move>& heap = moves_[from * count_ + to];
    while (!heap.empty() && actions_[heap.front().row] != from) {
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
    return heap.empty() ? nullptr : &heap.front();
  }

  // Dijkstra's algorithm. A full action's price, the worth of one more place, keeps edges positive.
  std::size_t search(std::size_t source) {
    stops_.assign(count_, Stop{});
    stops_[source].distance = 0;
    for (std::size_t at = source;;) {
      if (loads_[at] < capacities_[at]) return at;
      stops_[at].settled = true;
      std::size_t nearest = count_;
      for (std::size_t to = 0; to < count_; ++to) {
        if (stops_[to].settled) continue;
        if (const Move* move = cheapest(at, to)) {
          const double distance = stops_[at].distance + move->loss - prices_[at] + prices_[to];
          if (distance < stops_[to].distance) stops_[to] = {distance, at, move->row, false};
        }
        if (nearest == count_ || stops_[to].distance < stops_[nearest].distance) nearest = to;
      }
      if (nearest == count_) throw Error("The capacities leave some rows without an action.");
      at = nearest;
    }
  }

  const Payoffs& payoffs_;
  Probabilities<double> probabilities_;
  const std::vector<std::size_t>& capacities_;
  std::vector<Row>& actions_;
  std::size_t count_;
  std::vector<std::size_t> loads_;
  std::vector<double> prices_;
  std::vector<std::vector<Move>> moves_;  // a heap for each pair of actions
  std::vector<Stop> stops_;
};

}  // namespace

void enforce_capacity(const Payoffs& payoffs, Probabilities<double> probabilities,
                      const std::vector<std::size_t>& capacities, std::vector<Row>& actions,
                      Context& context) {
  Assignment assignment(payoffs, probabilities, capacities, actions);
  for (std::size_t action = 0; action < payoffs.actions; ++action) {
    while (assignment.overfull(action)) {
      assignment.relieve(action);
      context.checkpoint();
    }
  }
}

}  // namespace costboost
