#pragma once

// What is built into the discrete reasoner for each algorithm. When a node does what is not: that is learned.

#include <array>

#include "reasoning/config.hpp"

namespace napgnn::reasoning::discrete {

inline constexpr int kMostStates = 4;

struct Node {
  double value = 0;
  std::array<int32_t, 2> pointers = {};  ///< The parent, and a cursor.
  uint8_t state = 0;

  bool operator==(const Node&) const = default;
};

using Frame = std::vector<Node>;

/// The fields of an edge's type, beside its sender's code.
enum TypeBit : int {
  kBest = 1,    ///< It has the least (offer, sender) of the edges from nodes in its sender's state.
  kLess = 2,    ///< Its offer is below the receiver's value.
  kMine = 4,    ///< The receiver's first pointer is at the sender. The second's bit is four times this.
  kTheirs = 8,  ///< The other way round.
};

struct Declaration {
  /// The number that an edge offers its receiver is the sum of those that are set.
  struct Offer {
    bool value = false, weight = false, one = false;
  };
  /// Nodes start in state 0, and these in state 1.
  enum class Roots { kSource, kNone, kLowestLeft };
  enum class ReadOut { kParent, kInState2, kGreatestValue };

  std::string name;
  std::vector<std::string> states;
  Offer offer;
  int queue = -1;  ///< The state whose least (value, index) is the front.
  int pointers = 1;
  bool takes = false;  ///< Whether a node may take an offer as its value.
  Roots roots = Roots::kSource;
  ReadOut read_out = ReadOut::kParent;
  bool draws_lots = false;  ///< Before each even step, the values become the ranks of fresh draws.
  bool undirected = false;
  /// A node hears those that its edges lead to. The edges' other ends make no offer, so are never best.
  bool hears_successors = false;

  double offered(const Node& sender, float weight) const {
    return (offer.value ? sender.value : 0) + (offer.weight ? weight : 0) + (offer.one ? 1 : 0);
  }

  /// All but kBest.
  int type_bits(const Frame& nodes, int32_t sender, int32_t receiver, float weight) const {
    int bits = offered(nodes[sender], weight) < nodes[receiver].value ? kLess : 0;
    for (int p = 0; p < pointers; ++p) {
      if (nodes[receiver].pointers[p] == sender) bits |= kMine << 2 * p;
      if (nodes[sender].pointers[p] == receiver) bits |= kTheirs << 2 * p;
    }
    return bits;
  }

  // A node's code is its state, or for the front one past the last.
  int num_states() const { return static_cast<int>(states.size()); }
  int num_codes() const { return num_states() + (queue >= 0 ? 1 : 0); }
  int state_of(int code) const { return code == num_states() ? queue : code; }

  // A pair is a code with an edge's type, or with "self", whose sender is num_codes().
  int num_type_bits() const { return 2 + 2 * pointers; }
  int pair(int code, int sender, int bits = 0) const {
    return (code * (num_codes() + 1) + sender) << num_type_bits() | bits;
  }
  int self_pair(int code) const { return pair(code, num_codes()); }
  int num_pairs() const { return pair(num_codes(), 0); }
  int code_of(int pair) const { return (pair >> num_type_bits()) / (num_codes() + 1); }
  int sender_of(int pair) const { return (pair >> num_type_bits()) % (num_codes() + 1); }

  /// A choice has a bit for each pointer that turns to the sender, and then one for taking the offer.
  int num_choices() const { return 1 << (pointers + (takes ? 1 : 0)); }
  Node chosen(Node node, int choice, int32_t sender, double offer_made) const {
    for (int p = 0; p < pointers; ++p) {
      if ((choice >> p & 1) != 0) node.pointers[p] = sender;
    }
    if (choice >> pointers != 0) node.value = offer_made;
    return node;
  }

  /// Its inputs and its output, as SALSA-CLRS has them.
  Signature signature() const;
};

/// Throws a UsageError that lists those there are.
const Declaration& declaration_of(const std::string& algorithm);

/// All nodes as they start.
Frame first_frame(const Declaration& algorithm, int64_t num_nodes, int32_t source);

}  // namespace napgnn::reasoning::discrete
