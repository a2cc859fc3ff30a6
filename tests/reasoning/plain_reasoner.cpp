#include "reasoning/plain_reasoner.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "suite/reference.hpp"

namespace napgnn::test {
namespace {

using reference::add;
using reference::concat_columns;

Real larger(Real a, Real b) { return b.value > a.value ? b : a; }

Matrix mapped(Matrix x, Real (*function)(Real)) {
  std::transform(x.values.begin(), x.values.end(), x.values.begin(), function);
  return x;
}

Real rectified(Real x) { return larger(0, x); }
Real logistic(Real x) { return 1 / (1 + exp(0 - x)); }

Matrix log_softmax_of_rows(Matrix x) {
  for (int64_t r = 0; r < x.rows; ++r) {
    double top = -INFINITY;
    for (int64_t c = 0; c < x.cols; ++c) top = std::max(top, x(r, c).value);
    Real mass;
    for (int64_t c = 0; c < x.cols; ++c) mass += exp(x(r, c) - top);
    for (int64_t c = 0; c < x.cols; ++c) x(r, c) = x(r, c) - top - log(mass);
  }
  return x;
}

Matrix plain_sinkhorn(const Matrix& logits) {
  Matrix x = tabulate(logits.rows, logits.cols,
                      [&](int64_t i, int64_t j) { return logits(i, j) / 0.1 - (i == j ? 1e6 : 0); });
  for (int half = 0; half < 20; ++half) {
    const Matrix rows = log_softmax_of_rows(x);
    x = tabulate(x.rows, x.cols, [&](int64_t i, int64_t j) { return rows(j, i); });
  }
  return x;
}

/// One sample on its way through the model. The pair (i, j) is row i * n + j. A probe's values and logits
/// have a row for each cell, and a column for each class or node that the cell can choose.
class PlainRun {
 public:
  PlainRun(const Weights& weights, const reasoning::Config& config, const std::vector<Probe>& probes,
           const Sample& sample)
      : weights_(weights),
        config_(config),
        probes_(probes),
        sample_(sample),
        n_(sample.num_nodes),
        hidden_(n_, config.dim) {}

  /// The true values of a frame. A cell that is to be ignored is -1 in its last column.
  Matrix truth(size_t index, int64_t frame) const {
    const Probe& probe = probes_[index];
    const int64_t cells = sample_.cells(probe);
    const float* const values = &sample_.values[index][probe.per_frame ? frame * cells : 0];
    if (probe.type == ProbeType::kScalar || probe.type == ProbeType::kMask)
      return {cells, 1, {values, values + cells}};
    const int64_t choices = probe.type == ProbeType::kCategorical ? probe.classes : n_;
    return tabulate(cells, choices, [&](int64_t cell, int64_t choice) {
      if (values[cell] == kIgnored) return choice == choices - 1 ? -1 : 0;
      return values[cell] == static_cast<float>(choice) ? 1 : 0;
    });
  }

  /// `values` has a matrix for each probe that is encoded, and an absent one for the others.
  void step(const Matrices& values) {
    encode(values);
    const Matrix z = concat_columns(x_, hidden_);
    hidden_ = is("gat") ? attend(z) : pass_messages(z);
    y_ = concat_columns(z, hidden_);
    if (is("triplet")) e_ = concat_columns(e_, triplets(z));
  }

  Matrix decode(const Probe& probe) const {
    const auto layer = [&](int index, const Matrix& x) {
      return apply(probe.name + "_dec_linear", index, x);
    };
    if (probe.location == Location::kGraph) {
      const Matrix top = tabulate(1, y_.cols, [&](int64_t, int64_t c) {
        return max_over_nodes([&](int64_t i) { return y_(i, c); });
      });
      return add(layer(0, top), layer(1, g_));
    }
    Matrix own = layer(0, y_);
    if (probe.type == ProbeType::kMaskOne) return {1, n_, own.values};
    if (probe.location == Location::kNode && !is_pointer(probe)) return own;
    const Matrix other = layer(1, y_);
    const Matrix pair = layer(2, e_);
    if (probe.location == Location::kNode) {
      const Matrix maxima = for_pairs(own.cols, [&](int64_t i, int64_t j, int64_t c) {
        return larger(own(i, c), other(j, c) + pair(j * n_ + i, c));
      });
      const Matrix logits = {n_, n_, layer(3, maxima).values};
      return probe.type == ProbeType::kPermutationPointer ? plain_sinkhorn(logits) : logits;
    }
    Matrix sums = for_pairs(own.cols, [&](int64_t i, int64_t j, int64_t c) {
      return own(i, c) + other(j, c) + pair(i * n_ + j, c);
    });
    if (!is_pointer(probe)) return sums;
    const Matrix third = layer(3, y_);
    const Matrix maxima = tabulate(n_ * n_ * n_, own.cols, [&](int64_t t, int64_t c) {
      return larger(sums(t / n_, c), third(t % n_, c));
    });
    return {n_ * n_, n_, layer(4, maxima).values};
  }

 private:
  bool is(const char* word) const { return config_.processor.find(word) != std::string::npos; }

  /// The layer STEM for index 0, and otherwise STEM_INDEX.
  Matrix apply(const std::string& stem, int index, const Matrix& x) const {
    const std::string name = index == 0 ? stem : concat(stem, "_", index);
    const Matrix& weight = weights_.at(name + ".w");
    const Matrix& bias = weights_.at(name + ".b");
    expect(weight.rows == x.cols, concat(name, " to read ", x.cols, " columns"));
    return tabulate(x.rows, weight.cols, [&](int64_t r, int64_t c) {
      Real sum = bias(0, c);
      for (int64_t k = 0; k < x.cols; ++k) sum += x(r, k) * weight(k, c);
      return sum;
    });
  }

  Matrix relu_and_norm(const std::string& prefix, const Matrix& x) const {
    return reference::layer_norm(mapped(x, rectified), weights_.at(prefix + "layer_norm.scale"),
                                 weights_.at(prefix + "layer_norm.offset"), 1e-5);
  }

  Matrix for_pairs(int64_t cols, const std::function<Real(int64_t, int64_t, int64_t)>& cell) const {
    return tabulate(n_ * n_, cols, [&](int64_t pair, int64_t c) { return cell(pair / n_, pair % n_, c); });
  }

  Real max_over_nodes(const std::function<Real(int64_t)>& of_node) const {
    Real best = of_node(0);
    for (int64_t i = 1; i < n_; ++i) best = larger(best, of_node(i));
    return best;
  }

  void encode(const Matrices& values) {
    x_ = Matrix(n_, config_.dim);
    e_ = Matrix(n_ * n_, config_.dim);
    g_ = Matrix(1, config_.dim);
    linked_.assign(n_ * n_, false);
    for (size_t index = 0; index < probes_.size(); ++index) {
      const Probe& probe = probes_[index];
      const Matrix& value = values[index];
      if (!value) continue;
      const auto add_to = [&](Matrix& sum, int layer, const Matrix& x) {
        sum = add(sum, apply(probe.name + "_enc_linear", layer,
                             {sum.rows, std::ssize(x.values) / sum.rows, x.values}));
      };
      if (probe == kEdgePointer) {
        Matrix over_first(n_, n_);
        Matrix over_second(n_, n_);
        for (int64_t t = 0; t < n_ * n_ * n_; ++t) {
          over_first(t / n_ % n_, t % n_) += value.values[t] / n_;
          over_second(t / n_ / n_, t % n_) += value.values[t] / n_;
        }
        add_to(e_, 0, over_first);
        add_to(e_, 1, over_second);
        continue;
      }
      const bool on_pairs = is_pointer(probe) || probe.location == Location::kEdge;
      add_to(on_pairs ? e_ : probe.location == Location::kNode ? x_ : g_, 0, value);
      if (!is_pointer(probe) && probe != kEdgeMask) continue;
      for (int64_t pair = 0; pair < n_ * n_; ++pair) {
        const double both = value.values[pair].value + value.values[pair % n_ * n_ + pair / n_].value;
        if (both > (is_pointer(probe) ? 0.5 : 0)) linked_[pair] = true;
      }
    }
  }

  /// The edges along which messages pass, each from `src` to `dst`.
  EdgeList message_edges() const {
    EdgeList edges = {"", n_, n_};
    for (int32_t pair = 0; pair < n_ * n_; ++pair) {
      const bool is_loop = pair / n_ == pair % n_;
      if (!is_loop && !is("mpnn") && !is("_full") && (is("deepsets") || !linked_[pair])) continue;
      edges.src.push_back(static_cast<int32_t>(pair / n_));
      edges.dst.push_back(static_cast<int32_t>(pair % n_));
    }
    return edges;
  }

  Matrix pass_messages(const Matrix& z) const {
    const auto layer = [&](int index, const Matrix& x) { return apply("mpnn_aggr.linear", index, x); };
    const EdgeList edges = message_edges();
    const Matrices terms = {layer(0, z), layer(1, z), layer(2, e_), layer(3, g_)};
    Matrix messages = tabulate(edges.size(), config_.dim, [&](int64_t e, int64_t c) {
      return terms[0](edges.dst[e], c) + terms[1](edges.src[e], c) +
             terms[2](edges.src[e] * n_ + edges.dst[e], c) + terms[3](0, c);
    });
    for (const char* name : {"mpnn_aggr.mlp.linear_0", "mpnn_aggr.mlp.linear_1"})
      messages = apply(name, 0, mapped(messages, rectified));
    const Matrix aggregated = aggregate(edges, messages);
    Matrix fresh = relu_and_norm("mpnn_aggr.", add(layer(4, z), layer(5, aggregated)));
    if (!is("gmpnn") && !is("gpgn")) return fresh;
    const int first = is("triplet") ? 14 : 6;
    const Matrix gate = mapped(
        layer(first + 2, mapped(add(layer(first, z), layer(first + 1, aggregated)), rectified)), logistic);
    return tabulate(n_, config_.dim, [&](int64_t i, int64_t c) {
      return gate(i, c) * fresh(i, c) + (1 - gate(i, c)) * hidden_(i, c);
    });
  }

  Matrix aggregate(const EdgeList& edges, const Matrix& messages) const {
    const auto& table = reasoning::message_aggregators();
    const auto rule = find_named(table, "aggregator", config_.aggregator).rule;
    if (const Reducer* reducer = std::get_if<Reducer>(&rule))
      return reference::segment_pool(edges, *reducer, messages);
    const auto learned = [&](const char* what) {
      const auto found = weights_.find(concat("mpnn_aggr.", config_.aggregator, ".", what));
      return found == weights_.end() ? Matrix() : found->second;
    };
    return reference::segment_attention(edges, std::get<Weighting>(rule),
                                        apply("mpnn_aggr.logits", 0, messages), messages, learned("gain"),
                                        learned("bias"), config_.epsilon);
  }

  Matrix triplets(const Matrix& z) const {
    Matrices terms;
    for (const Matrix* x : {&z, &z, &z, &e_, &e_, &e_, &g_})
      terms.push_back(apply("mpnn_aggr.linear", 6 + static_cast<int>(terms.size()), *x));
    const Matrix maxima = for_pairs(config_.triplet_features, [&](int64_t j, int64_t k, int64_t c) {
      return max_over_nodes([&](int64_t i) {
        return terms[0](i, c) + terms[1](j, c) + terms[2](k, c) + terms[3](i * n_ + j, c) +
               terms[4](i * n_ + k, c) + terms[5](j * n_ + k, c) + terms[6](0, c);
      });
    });
    return mapped(apply("mpnn_aggr.linear", 13, maxima), rectified);
  }

  /// GAT and GATv2 read the pair (receiver, sender), where message passing reads (sender, receiver).
  Matrix attend(const Matrix& z) const {
    const bool v2 = is("gatv2");
    const std::string prefix = v2 ? "gatv2_aggr." : "gat_aggr.";
    const auto layer = [&](int64_t index, const Matrix& x) {
      return apply(prefix + "linear", static_cast<int>(index), x);
    };
    const EdgeList edges = message_edges();
    const Matrices terms = {layer(v2 ? 3 : 2, z), layer(v2 ? 2 : 3, z), layer(4, e_), layer(5, g_)};
    const Matrix scores = tabulate(edges.size(), terms[0].cols, [&](int64_t e, int64_t c) {
      const Real sum = terms[0](edges.dst[e], c) + terms[1](edges.src[e], c) +
                       terms[2](edges.dst[e] * n_ + edges.src[e], c) + terms[3](0, c);
      return larger(sum, 0.01 * sum);
    });
    const int64_t width = config_.dim / config_.heads;
    Matrix logits(edges.size(), 0);
    for (int64_t head = 0; head < config_.heads; ++head) {
      logits = concat_columns(logits, v2 ? layer(6 + head, reference::columns(scores, head * width, width))
                                         : reference::columns(scores, head, 1));
    }
    // These logits are not scaled, so the division that the reference's softmax makes is undone.
    for (Real& logit : logits.values) logit = logit * sqrt(Real(width));
    const Matrix values = reference::at_senders(edges, layer(0, z), {});
    const Matrix sums = reference::segment_attention(edges, Weighting::kSoftmax, logits, values, {}, {}, 0);
    return relu_and_norm(prefix, add(sums, layer(1, z)));
  }

  const Weights& weights_;
  const reasoning::Config& config_;
  const std::vector<Probe>& probes_;
  const Sample& sample_;
  int64_t n_;
  Matrix hidden_, x_, e_, g_, y_;
  std::vector<bool> linked_;
};

/// One probe's term of the loss: the mean over the cells that count, in all samples and steps.
struct LossTerm {
  Real sum;
  int64_t cells = 0;

  void include(ProbeType type, const Matrix& logits, const Matrix& truth) {
    const Matrix logs = type == ProbeType::kPermutationPointer ? logits : log_softmax_of_rows(logits);
    for (int64_t cell = 0; cell < truth.rows; ++cell) {
      const Real logit = logits(cell, 0);
      const Real last = truth(cell, truth.cols - 1);
      if (type != ProbeType::kScalar && last.value == kIgnored) continue;
      ++cells;
      if (type == ProbeType::kScalar) {
        sum += (logit - last) * (logit - last);
      } else if (type == ProbeType::kMask) {
        sum += log(1 + exp(logit)) - last * logit;
      } else {
        for (int64_t c = 0; c < truth.cols; ++c) sum = sum - truth(cell, c) * logs(cell, c);
      }
    }
  }
};

Matrix soft_feedback(ProbeType type, const Matrix& logits) {
  if (type == ProbeType::kScalar) return logits;
  return type == ProbeType::kMask ? mapped(logits, logistic) : mapped(log_softmax_of_rows(logits), exp);
}

}  // namespace

Real plain_reasoner_loss(const Weights& weights, const reasoning::Config& config, const Samples& set) {
  const std::vector<Probe>& probes = set.probes;
  const bool encodes_hints = config.hints == "encoded_decoded";
  std::vector<LossTerm> terms(probes.size());
  for (const Sample& sample : set.samples) {
    PlainRun run(weights, config, probes, sample);
    Matrices values(probes.size());
    for (size_t i = 0; i < probes.size(); ++i) {
      if (probes[i].stage == Stage::kInput || (probes[i].stage == Stage::kHint && encodes_hints))
        values[i] = run.truth(i, 0);
    }
    for (int64_t frame = 1; frame == 1 || frame < sample.length; ++frame) {
      run.step(values);
      for (size_t i = 0; i < probes.size(); ++i) {
        if (probes[i].stage != Stage::kHint || config.hints == "none" || frame == sample.length) continue;
        const Matrix logits = run.decode(probes[i]);
        terms[i].include(probes[i].type, logits, run.truth(i, frame));
        if (encodes_hints) values[i] = soft_feedback(probes[i].type, logits);
      }
    }
    for (size_t i = 0; i < probes.size(); ++i) {
      if (probes[i].stage == Stage::kOutput)
        terms[i].include(probes[i].type, run.decode(probes[i]), run.truth(i, 0));
    }
  }
  Real total;
  for (const LossTerm& term : terms) total += term.sum / std::max<int64_t>(term.cells, 1);
  return total;
}

}  // namespace napgnn::test
