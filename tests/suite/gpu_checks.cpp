#include "suite/gpu_checks.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "nn/aggregators.hpp"
#include "ops/attention.hpp"
#include "ops/pooling.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"
#include "suite/training.hpp"

namespace napgnn::test {
namespace {

template <class T>
std::vector<T> download(Backend& backend, const T* data, int64_t count) {
  std::vector<T> host(count);
  backend.download(data, count * sizeof(T), host.data());
  return host;
}

/// `edges` lists the edges in their order before the grouping, and gets their order after it.
void expect_grouped(Backend& backend, const Csr& csr, const std::vector<int32_t>& rows,
                    const std::vector<int32_t>& others, std::vector<int64_t>& edges) {
  std::stable_sort(edges.begin(), edges.end(), [&](int64_t a, int64_t b) { return rows[a] < rows[b]; });
  std::vector<int64_t> offsets(csr.num_rows + 1);
  std::vector<int32_t> neighbors;
  for (const int64_t edge : edges) {
    ++offsets[rows[edge] + 1];
    neighbors.push_back(others[edge]);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  expect(download(backend, csr.offsets, csr.num_rows + 1) == offsets, "the offsets of a stable sort");
  expect(download(backend, csr.neighbors, csr.num_edges) == neighbors, "the neighbours of a stable sort");
  expect(csr.edges ? download(backend, csr.edges, csr.num_edges) == edges
                   : std::is_sorted(edges.begin(), edges.end()),
         "the edges of a stable sort");
}

Graph adopted(Backend& backend, const EdgeList& edges) {
  const Buffer<int32_t> src(backend, edges.size()), dst(backend, edges.size());
  backend.upload(edges.src.data(), edges.size() * sizeof(int32_t), src.data());
  backend.upload(edges.dst.data(), edges.size() * sizeof(int32_t), dst.data());
  return Graph::adopted(backend, edges.num_senders, edges.num_receivers, edges.size(), src.data(),
                        dst.data());
}

void check_adjacency(Backend& backend, int64_t count) {
  // The sort looks only at as many bits as the number of rows has.
  for (const EdgeList& edges :
       {random_edges(2, 3, 9, 1), random_edges(258, 257, count, 2), random_edges(9, 70000, count, 4),
        sorted_by_receiver(random_edges(count, 70000, count, 3))}) {
    expect(edges.on(backend).incoming().on_host().offsets ==
               download(backend, edges.on(backend).incoming().csr.offsets, edges.num_receivers + 1),
           "the host's offsets to be the device's");
    for (const Graph& graph : {edges.on(backend), adopted(backend, edges)}) {
      std::vector<int64_t> order(edges.size());
      std::iota(order.begin(), order.end(), 0);
      expect_grouped(backend, graph.incoming().csr, edges.dst, edges.src, order);
      expect_grouped(backend, graph.outgoing().csr, edges.src, edges.dst, order);
    }
  }
}

/// The device cuts a graph into tasks as the host does, in whatever order it lists them.
void check_device_tasks(Backend& backend) {
  Random random(1);
  for (const EdgeList& edges : {hub_edges(20, 1100, 1), random_edges(30, 9, 600, 2),
                                random_edges(60, 60, 70, 3), EdgeList{"", 3, 3}}) {
    const Tensor q = normal_input(random, edges.num_receivers, 8).on(backend);
    const Tensor x = normal_input(random, edges.num_senders, 8).on(backend).require_gradient();
    const auto gradient = [&](const Graph& graph) {
      Tape tape;
      tape.backward(add(attention(graph, q, x, x, {.heads = 2}), pool(graph, Reducer::kMax, x)));
      return x.gradient().take().to_host();
    };
    expect_same_bits(edges.name + ", sorted on each side", gradient(edges.on(backend)),
                     gradient(adopted(backend, edges)));
  }
}

/// Many hubs at both ends, either side of the least degree of a hub.
void check_many_hubs(Backend& backend, int64_t hubs) {
  const int64_t nodes = 6 * hubs;
  EdgeList edges = {concat(hubs, " hubs"), nodes, nodes};
  for (int64_t hub = 0; hub < hubs; ++hub) {
    for (int64_t i = 0; i < 62 + std::min<int64_t>(hub, 3); ++i) {
      edges.dst.push_back(static_cast<int32_t>(hub));
      edges.src.push_back(static_cast<int32_t>((hub + i) % hubs));
    }
  }
  check_aggregations(backend, edges, 1, 4, false);
}

/// Hubs whose columns take a whole warp, and more than one pass of it.
void check_wide_hubs(Backend& backend) {
  check_aggregations(backend, hub_edges(20, 140, 1), 1, 132, false);
  check_aggregations(backend, hub_edges(20, 140, 2), 1, 33, true);
}

void check_team_shapes(Backend& backend) {
  for (const int64_t degree : {2, 9, 17, 35, 70, 140}) {
    for (const int64_t head_width : {4, 8})
      check_aggregations(backend, random_edges(4, 4, 4 * degree, degree), 2, head_width, degree % 2 == 1);
  }
}

/// So many rows that a tile grows, in a view that is neither contiguous nor aligned.
void check_tall_sums(Backend& backend) {
  Random random(1);
  const Input x = grid_input(random, 66000, 5);
  std::vector<double> expected(4);
  for (int64_t row = 0; row < x.rows; ++row) {
    for (int64_t column = 0; column < 4; ++column) expected[column] += x(row, column + 1);
  }
  const Tensor sums(backend, 1, 4);
  backend.column_sums(x.on(backend).view().column_range(1, 4), sums.data());
  expect_close("sums of tall columns", sums.to_host(), expected, 0);
}

/// More parameters than one launch takes, some of them empty.
void check_many_parameters(Backend& backend) {
  constexpr int64_t kSlots = 131;
  Tensors tensors;
  std::vector<AdamSlot> slots;
  std::vector<double> squares;
  for (int64_t i = 0; i < kSlots; ++i) {
    const int64_t size = i == 70 ? 40000 : i % 5;
    const Tensor& rows = tensors.emplace_back(Tensor::filled(backend, 4, size, 0));
    const View view = rows.view();
    backend.fill(static_cast<float>(1 + i % 3), view.row_range(1, 1));
    slots.push_back({view.row(0), view.row(1), view.row(2), view.row(3), size});
    squares.push_back(static_cast<double>(size * (1 + i % 3) * (1 + i % 3)));
  }
  squares.push_back(std::accumulate(squares.begin(), squares.end(), 0.0));
  const Tensor norms(backend, 1, kSlots + 1);
  backend.squared_norms(slots, norms.data());
  expect_close("squared norms", norms.to_host(), squares, 0);

  backend.adam(slots, {.step_size = 0.5F});  // With no memory and no epsilon, a step is minus the sign.
  for (const Tensor& rows : tensors) {
    expect_close("values after a step", download(backend, rows.data(), rows.cols()),
                 std::vector<double>(rows.cols(), -0.5), 0);
  }
}

void check_long_offsets(Backend& backend, int64_t rows) {
  constexpr int64_t kWidth = 128;
  constexpr int64_t kRun = 64;
  std::vector<int32_t> segment_of(rows);
  for (int64_t row = 0; row < rows; ++row) segment_of[row] = static_cast<int32_t>(row / kRun);
  const Tensor messages = Tensor::filled(backend, rows, kWidth, 1);
  backend.fill(3, messages.view().row_range(rows - 1, 1));
  std::vector<double> expected(rows / kRun * kWidth, kRun);
  std::fill(expected.end() - kWidth, expected.end(), kRun + 2);
  const Graph graph = Graph::segments(backend, rows / kRun, segment_of);
  expect_close("sums of a long tensor", segment_pool(graph, Reducer::kSum, messages).to_host(), expected, 0);
}

/// A product too deep for a job, in each precision: within its rounding, and the same bits twice.
void check_precisions(Backend& backend, int64_t side) {
  constexpr int64_t kDepth = 600;
  Random random(1);
  const Input a = normal_input(random, side, kDepth);
  const Input b = normal_input(random, side, kDepth);
  std::vector<double> first_row(side);
  for (int64_t c = 0; c < side; ++c) {
    for (int64_t i = 0; i < kDepth; ++i) first_row[c] += double{a(0, i)} * b(c, i);
  }
  // Float32 comes last too, since a mode that stuck would go unseen otherwise.
  for (const auto& [precision, tolerance] : {std::pair(Precision::kFloat32, 3e-6),
                                             {Precision::kTf32, 2e-3},
                                             {Precision::kBfloat16, 1e-2},
                                             {Precision::kFloat32, 3e-6}}) {
    if (!backend.has(precision)) continue;
    const ProductPrecision products(precision);
    const std::vector<float> result = linear(a.on(backend), b.on(backend)).to_host();
    expect_close("a deep product", {result.begin(), result.begin() + side}, first_row, tolerance);
    expect_same_bits("a deep product", result, linear(a.on(backend), b.on(backend)).to_host());
  }
}

/// Random copies, sums and fills on overlapping parts of one matrix give what they would one after another.
void check_job_order(Backend& backend) {
  constexpr int64_t kSide = 8;
  Random random(1);
  Input plain = grid_input(random, kSide, 3 * kSide);
  const Tensor matrix = plain.on(backend);
  for (int job = 0; job < 400; ++job) {
    const int64_t rows = 1 + random.below(3);
    const int64_t cols = 1 + random.below(4);
    int64_t thirds[] = {0, 1, 2};  // The parts of one job do not overlap.
    std::swap(thirds[0], thirds[random.below(3)]);
    View views[3];
    int64_t starts[3];
    for (int i = 0; i < 3; ++i) {
      starts[i] = random.below(kSide - rows + 1) * plain.cols;
      starts[i] += thirds[i] * kSide + random.below(kSide - cols + 1);
      views[i] = {matrix.data() + starts[i], rows, cols, plain.cols};
    }
    const int64_t kind = random.below(4);
    const auto value = static_cast<float>(job);
    if (kind == 0) backend.fill(value, views[0]);
    if (kind == 1) backend.add(views[1], views[2], views[0]);
    if (kind == 2) backend.scale(views[1], nullptr, views[0]);
    if (kind == 3) backend.transform_rows({}, views[1], views[2], views[0], {});  // Not a job.
    for (int64_t i = 0; i < rows * cols; ++i) {
      const auto at = [&](int view) -> float& {
        return plain.values[starts[view] + i / cols * plain.cols + i % cols];
      };
      at(0) = kind == 0 ? value : kind == 2 ? at(1) : at(1) + at(2);
    }
  }
  expect_same_bits("jobs in waves", matrix.to_host(), plain.values);
}

/// Labels with gaps and ties, against each definition as a loop over all pairs.
void check_tallies(Backend& backend, int64_t rows) {
  Random random(1);
  const Input outputs = grid_input(random, rows, 3);
  Input targets(rows, 3);
  for (float& target : targets.values) target = std::array{0.F, 0.F, 1.F, NAN}[random.below(4)];
  std::vector<double> roc(3), precision(3), hits(3);
  for (int64_t c = 0; c < 3; ++c) {
    double positives = 0;
    for (int64_t i = 0; i < rows; ++i) {
      if (targets(i, c) != 1) continue;
      double negatives = 0, wins = 0, as_high = 0, right = 0;
      for (int64_t j = 0; j < rows; ++j) {
        if (std::isnan(targets(j, c))) continue;
        const double outranked = outputs(j, c) > outputs(i, c) ? 1 : outputs(j, c) == outputs(i, c) ? 0.5 : 0;
        negatives += 1 - targets(j, c);
        wins += (1 - targets(j, c)) * (1 - outranked);
        as_high += std::ceil(outranked);
        right += std::ceil(outranked) * targets(j, c);
      }
      positives += 1;
      hits[c] += outputs(i, c) > 0 ? 1 : 0;
      roc[c] += wins / negatives;
      precision[c] += right / as_high;
    }
    roc[c] /= positives;
    precision[c] /= positives;
  }
  for (const auto& [statistic, areas] :
       {std::pair(Statistic::kRocArea, roc), {Statistic::kPrecisionArea, precision}}) {
    const DeviceTally tally =
        backend.scorer()->tally({statistic, false, outputs.on(backend).view(), targets.on(backend).view()});
    expect_close("areas", {tally.areas.begin(), tally.areas.end()}, areas, 1e-6);
    for (int64_t c = 0; c < 3; ++c) expect(tally.decisions[c].hits == hits[c], "the hits of a loop");
  }
}

void check_same_bits(Backend& backend, int64_t nodes) {
  const EdgeList edges = hub_edges(nodes, 8 * nodes, 1);
  for (const Aggregator& aggregator : aggregators()) {
    expect_same_bits(aggregator.name + ", trained twice",
                     train_briefly(backend, aggregator.name, edges, 8, 2).weights,
                     train_briefly(backend, aggregator.name, edges, 8, 2).weights);
  }
}

}  // namespace

void check_replay(Backend& plain, Backend& replaying, int64_t nodes) {
  const EdgeList edges = hub_edges(nodes, 8 * nodes, 1);
  for (const std::string aggregator : {"nap", "max", "gatv2", "lcm"}) {
    expect_same_bits(aggregator + ", replayed", train_briefly(plain, aggregator, edges, 8, 4).weights,
                     train_briefly(replaying, aggregator, edges, 8, 4).weights);
  }
}

Suite kernel_checks(const CheckSizes& sizes) {
  return {{"adjacency", [=](Backend& backend) { check_adjacency(backend, sizes.sorted_edges); }},
          {"many hubs", [=](Backend& backend) { check_many_hubs(backend, sizes.hubs); }},
          {"tasks made on the device", check_device_tasks},
          {"precisions", [=](Backend& backend) { check_precisions(backend, sizes.product_side); }},
          {"order of jobs", check_job_order},
          {"tallies", [=](Backend& backend) { check_tallies(backend, sizes.scored_rows); }},
          {"wide hubs", check_wide_hubs},
          {"team shapes", check_team_shapes},
          {"tall sums", check_tall_sums},
          {"many parameters", check_many_parameters},
          {"long offsets", [=](Backend& backend) { check_long_offsets(backend, sizes.message_rows); }},
          {"same bits twice", [=](Backend& backend) { check_same_bits(backend, sizes.training_nodes); }}};
}

}  // namespace napgnn::test
